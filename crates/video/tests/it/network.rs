use std::collections::HashMap;
use std::path::Path;

use faultrank_core::{Silent, seeded};
use faultrank_video::{Backbone, Embedder, Engine, Error, Extractor, Frames, Network};
use ndarray::{Array3, ArrayD, Axis};
use rand::Rng;
use safetensors::Dtype;
use safetensors::tensor::TensorView;

use crate::{assert_close, draw, fixture, pattern};

type Weights = HashMap<String, ArrayD<f32>>;

/// A ResNet of random weights, whose blocks have layers with these sides.
fn small_resnet(sides: &[usize]) -> Weights {
    let (mut weights, mut rng) = (Weights::new(), seeded(1, 0));
    let mut layer = |conv: &str, norm: &str, from: usize, to: usize, side: usize| {
        let mut add = |name, shape: &[usize], low: f32, high: f32| {
            weights.insert(name, ArrayD::from_shape_fn(shape, |_| rng.random_range(low..high)));
        };
        let reach = 2.0 / ((from * side * side) as f32).sqrt();
        add(format!("{conv}.weight"), &[to, from, side, side], -reach, reach);
        for (part, low) in
            [("weight", 0.5), ("bias", 0.0), ("running_mean", -0.5), ("running_var", 0.5)]
        {
            add(format!("{norm}.{part}"), &[to], low, low + 1.0);
        }
    };
    layer("conv1", "bn1", 3, 6, 7);
    for (name, from, to) in BLOCKS {
        for (at, &side) in (1..).zip(sides) {
            let depth = if at == 1 { from } else { to };
            layer(&format!("{name}.conv{at}"), &format!("{name}.bn{at}"), depth, to, side);
        }
        if from != to {
            layer(&format!("{name}.downsample.0"), &format!("{name}.downsample.1"), from, to, 1);
        }
    }
    weights
}

/// Each block with its channels in and out. Those that widen also halve the map.
const BLOCKS: [(&str, usize, usize); 5] = [
    ("layer1.0", 6, 6),
    ("layer2.0", 6, 8),
    ("layer2.1", 8, 8),
    ("layer3.0", 8, 9),
    ("layer4.0", 9, 12),
];

fn load(weights: &Weights, engine: Engine) -> Network {
    let bytes =
        |array: &ArrayD<f32>| array.iter().flat_map(|x| x.to_le_bytes()).collect::<Vec<_>>();
    let raw: Vec<_> = weights.iter().map(|(name, array)| (name, array, bytes(array))).collect();
    let views = raw.iter().map(|(name, array, bytes)| {
        (name, TensorView::new(Dtype::F32, array.shape().to_vec(), bytes).unwrap())
    });
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("small.safetensors");
    std::fs::write(&path, safetensors::serialize(views, None).unwrap()).unwrap();
    open(&path, engine).unwrap()
}

fn open(path: &Path, engine: Engine) -> Result<Network, Error> {
    Network::load(&Backbone::File(path.into()), engine, &Silent)
}

/// The values of one channel under a window, with their places in it.
fn window(
    map: &Array3<f32>,
    (channel, y, x): (usize, usize, usize),
    side: usize,
) -> impl Iterator<Item = (usize, usize, f32)> {
    ndarray::indices((side, side)).into_iter().filter_map(move |(dy, dx)| {
        let place = (channel, (y + dy).checked_sub(side / 2)?, (x + dx).checked_sub(side / 2)?);
        Some((dy, dx, *map.get(place)?))
    })
}

fn plain_layer(
    weights: &Weights,
    conv: &str,
    norm: &str,
    map: &Array3<f32>,
    stride: usize,
) -> Array3<f32> {
    let (kernel, (depth, height, width)) = (&weights[&format!("{conv}.weight")], map.dim());
    let [scale, bias, mean, variance] = ["weight", "bias", "running_mean", "running_var"]
        .map(|part| &weights[&format!("{norm}.{part}")]);
    let shape = (kernel.shape()[0], height.div_ceil(stride), width.div_ceil(stride));
    Array3::from_shape_fn(shape, |(to, y, x)| {
        let terms = (0..depth).flat_map(|from| {
            window(map, (from, y * stride, x * stride), kernel.shape()[2])
                .map(move |(dy, dx, value)| value * kernel[[to, from, dy, dx]])
        });
        (terms.sum::<f32>() - mean[to]) / (variance[to] + 1e-5).sqrt() * scale[to] + bias[to]
    })
}

fn plain_resnet(weights: &Weights, layers: usize, frames: &Frames) -> Vec<f32> {
    let relu = |map: Array3<f32>| map.mapv(|value| value.max(0.0));
    let mut total = ndarray::Array1::zeros(12);
    for frame in frames.view().outer_iter() {
        let (height, width, _) = frame.dim();
        let input =
            Array3::from_shape_fn((3, height, width), |(c, y, x)| normalised(frame[(y, x, c)], c));
        let stem = relu(plain_layer(weights, "conv1", "bn1", &input, 2));
        let mut map =
            Array3::from_shape_fn((6, height.div_ceil(4), width.div_ceil(4)), |(c, y, x)| {
                window(&stem, (c, 2 * y, 2 * x), 3)
                    .fold(0.0, |most: f32, (.., value)| most.max(value))
            });
        for (name, from, to) in BLOCKS {
            let stride = if from == to { 1 } else { 2 };
            let layer = |conv: &str, norm: &str, map: &Array3<f32>, stride| {
                plain_layer(
                    weights,
                    &format!("{name}.{conv}"),
                    &format!("{name}.{norm}"),
                    map,
                    stride,
                )
            };
            let path = match layers {
                2 => layer("conv2", "bn2", &relu(layer("conv1", "bn1", &map, stride)), 1),
                _ => {
                    let narrow = relu(layer("conv1", "bn1", &map, 1));
                    layer("conv3", "bn3", &relu(layer("conv2", "bn2", &narrow, stride)), 1)
                }
            };
            let shortcut =
                if from == to { map } else { layer("downsample.0", "downsample.1", &map, 2) };
            map = relu(path + shortcut);
        }
        total += &map.mean_axis(Axis(1)).unwrap().mean_axis(Axis(1)).unwrap();
    }
    (total / frames.shape().frames() as f32).to_vec()
}

fn normalised(value: u8, channel: usize) -> f32 {
    (f32::from(value) / 255.0 - [0.485, 0.456, 0.406][channel]) / [0.229, 0.224, 0.225][channel]
}

fn check_small_resnets(engine: Engine, tolerance: f64) {
    for sides in [&[3, 3][..], &[1, 3, 1]] {
        let weights = small_resnet(sides);
        let network = load(&weights, engine);
        // The last takes two runs, of unequal batches.
        for frames in [pattern(2, 45, 70), pattern(1, 1, 1), pattern(3, 200, 200)] {
            let plain = plain_resnet(&weights, sides.len(), &frames);
            assert_close(&network.embed(&frames).unwrap(), &plain, tolerance);
        }
    }
}

fn check_own_models(engine: Engine) {
    let frames = draw(3, 20, 10, |t, _, _, c| 50 * c + 10 * t);
    let expected = [normalised(10, 0), normalised(60, 1), normalised(110, 2)];
    for model in ["mean-free.onnx", "mean-fixed.onnx"] {
        assert_close(
            &open(&fixture(model), engine).unwrap().embed(&frames).unwrap(),
            &expected,
            1e-5,
        );
    }
}

#[test]
fn resnets_match_plain_convolutions() {
    check_small_resnets(Engine::Rten, 1e-4);
}

#[test]
fn own_onnx_models_get_normalised_rgb_in_the_shape_they_ask_for() {
    check_own_models(Engine::Rten);
}

#[test]
#[cfg(feature = "ort")]
#[ignore = "needs ONNX Runtime"]
fn onnx_runtime_agrees() {
    check_small_resnets(Engine::Ort, 1e-4);
    check_small_resnets(Engine::OrtInt8, 0.1);
    check_own_models(Engine::Ort);
}

#[test]
#[ignore = "needs the ResNet-18 download"]
fn pretrained_resnet18_matches_pytorch() {
    let network = Network::load(&Backbone::ResNet18, Engine::Rten, &Silent).unwrap();
    let text = std::fs::read_to_string(fixture("resnet18.txt")).unwrap();
    let pytorch: Vec<f32> = text.split_whitespace().map(|word| word.parse().unwrap()).collect();
    assert_close(&network.embed(&pattern(3, 50, 37)).unwrap(), &pytorch, 1e-4);
}

#[test]
fn other_architectures_are_refused_by_name() {
    let changes: [(&str, Option<&[usize]>); 4] = [
        ("layer3.0.bn2.bias", None),
        ("layer2.0.se.fc1.weight", Some(&[2])),
        ("layer2.0.conv2.weight", Some(&[8, 4, 3, 3])),
        ("bn1.running_var", Some(&[5])),
    ];
    for (name, shape) in changes {
        let mut weights = small_resnet(&[3, 3]);
        match shape {
            Some(shape) => weights.insert(name.into(), ArrayD::ones(shape)),
            None => weights.remove(name),
        };
        let error = load(&weights, Engine::Rten).embed(&pattern(1, 8, 8)).unwrap_err();
        assert!(error.to_string().contains(name), "{error}");
    }
}

#[test]
fn files_that_are_not_models_are_refused() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["text.onnx", "text.safetensors", "text.pt"] {
        let path = folder.path().join(name);
        std::fs::write(&path, "version https://git-lfs.github.com/spec/v1").unwrap();
        let result = open(&path, Engine::Rten).and_then(|network| network.embed(&pattern(1, 8, 8)));
        assert!(matches!(result, Err(Error::Model { .. })), "{result:?}");
    }
}

#[test]
fn fingerprints_follow_the_weights() {
    let fingerprint = |sides| load(&small_resnet(sides), Engine::Rten).fingerprint().unwrap();
    assert_eq!(fingerprint(&[3, 3]), fingerprint(&[3, 3]));
    assert_ne!(fingerprint(&[3, 3]), fingerprint(&[1, 3, 1]));
}

#[test]
fn an_embedding_must_be_finite() {
    let embedder = |_: &Frames| Ok(vec![f32::NAN]);
    let error = Extractor::new(&embedder).describe(&pattern(1, 8, 8)).unwrap_err();
    assert!(error.to_string().contains("NaN"));
}
