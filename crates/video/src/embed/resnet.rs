//! A ResNet's weights as an ONNX graph, laid out to suit the engine.
//!
//! rten convolves one frame at a time and repacks the weights for each, which is slow on the 7 × 7
//! and 4 × 4 maps that small frames end in. So after the stem its graph holds a row for each pixel
//! of the whole batch, and a convolution is one product with weights that were packed once. The
//! same products are what ONNX Runtime does in 8 bits. In `f32`, its own convolution is faster.

use std::collections::BTreeSet;

use ndarray::{Array1, Array2, Array4, Axis};
use safetensors::{Dtype, SafeTensors};

use super::engine::Engine;
use super::onnx::{Attribute, Element, Graph, Value};

/// PyTorch's default for batch normalisation.
const EPSILON: f32 = 1e-5;
/// Weights take 7 bits, since pairs of full 8-bit products overflow on x86 without VNNI.
const LARGEST_WEIGHT: f32 = 63.0;

/// The network up to its global pooling, for any number of frames of one width and height.
pub(super) fn graph(file: &[u8], size: (usize, usize), engine: Engine) -> Result<Vec<u8>, String> {
    let tensors = SafeTensors::deserialize(file).map_err(|error| error.to_string())?;
    let in_head = |name: &str| name.starts_with("fc.") || name.ends_with(".num_batches_tracked");
    let unused =
        tensors.names().into_iter().filter(|name| !in_head(name)).map(Into::into).collect();
    let mut builder = Builder { graph: Graph::default(), tensors, unused, engine, in_rows: false };

    let mut map = builder.stem(size)?;
    for stage in 1..=4 {
        for block in 0.. {
            let name = format!("layer{stage}.{block}");
            if block > 0 && !builder.has(&format!("{name}.conv1")) {
                break;
            }
            map = builder.block(&name, &map, if stage > 1 && block == 0 { 2 } else { 1 })?;
        }
    }
    if let Some(name) = builder.unused.first() {
        return Err(format!("a plain ResNet has no `{name}`; export this network to ONNX"));
    }
    let pooled = builder.pool(&map);
    Ok(builder.graph.finish(&pooled))
}

/// A batch of feature maps.
#[derive(Clone)]
struct Map {
    value: Value,
    width: usize,
    height: usize,
    channels: usize,
}

impl Map {
    /// The map after a window with half its side as padding has stepped over it.
    fn stepped(&self, value: Value, stride: usize, channels: usize) -> Self {
        let (width, height) = (self.width.div_ceil(stride), self.height.div_ceil(stride));
        Self { value, width, height, channels }
    }

    fn by_frame(&self) -> [i64; 3] {
        [-1, (self.width * self.height) as i64, self.channels as i64]
    }

    /// For each step of a window, its pixels' places in a frame. Padding is one past the last.
    fn windows(&self, side: usize, stride: usize) -> Vec<i32> {
        let steps = (self.height.div_ceil(stride), self.width.div_ceil(stride), side, side);
        let places = ndarray::indices(steps).into_iter().map(|(row, column, down, across)| {
            let row = (row * stride + down).wrapping_sub(side / 2);
            let column = (column * stride + across).wrapping_sub(side / 2);
            let is_inside = row < self.height && column < self.width;
            if is_inside { row * self.width + column } else { self.height * self.width }
        });
        places.map(|place| place as i32).collect()
    }
}

struct Builder<'a> {
    graph: Graph,
    tensors: SafeTensors<'a>,
    unused: BTreeSet<String>,
    engine: Engine,
    /// Whether maps are now a row for each pixel, and no longer a plane for each channel.
    in_rows: bool,
}

impl Builder<'_> {
    fn stem(&mut self, (width, height): (usize, usize)) -> Result<Map, String> {
        let value = self.graph.input(&[None, Some(3), Some(height), Some(width)]);
        let map = self.layer("conv1", "bn1", &Map { value, width, height, channels: 3 }, 2)?;
        let [pooled] = self.graph.apply_with("MaxPool", &[&map.value], window(3, 2));
        let mut map = self.relu(map.stepped(pooled, 2, map.channels));
        if self.engine != Engine::Ort {
            let order = Attribute::list("perm", &[0, 2, 3, 1]);
            let [pixels] = self.graph.apply_with("Transpose", &[&map.value], [order]);
            map.value = self.graph.reshape(&pixels, &[-1, map.channels as i64]);
            self.in_rows = true;
        }
        Ok(map)
    }

    /// A basic block of two layers or a bottleneck of three. The 3 × 3 layer takes the stride.
    fn block(&mut self, name: &str, input: &Map, stride: usize) -> Result<Map, String> {
        let layers = if self.has(&format!("{name}.conv3")) { 3 } else { 2 };
        let mut map = input.clone();
        for layer in 1..=layers {
            let (conv, norm) = (format!("{name}.conv{layer}"), format!("{name}.bn{layer}"));
            map = self.layer(&conv, &norm, &map, if layer == layers - 1 { stride } else { 1 })?;
            if layer < layers {
                map = self.relu(map);
            }
        }
        let (conv, norm) = (format!("{name}.downsample.0"), format!("{name}.downsample.1"));
        let shortcut = if self.has(&conv) || stride > 1 {
            self.layer(&conv, &norm, input, stride)?
        } else {
            input.clone()
        };
        map.value = self.graph.apply("Add", &[&map.value, &shortcut.value]);
        Ok(self.relu(map))
    }

    fn relu(&mut self, map: Map) -> Map {
        Map { value: self.graph.apply("Relu", &[&map.value]), ..map }
    }

    fn pool(&mut self, map: &Map) -> Value {
        if !self.in_rows {
            return self.graph.apply("GlobalAveragePool", &[&map.value]);
        }
        let frames = self.graph.reshape(&map.value, &map.by_frame());
        let [means] =
            self.graph.apply_with("ReduceMean", &[&frames], [Attribute::list("axes", &[1])]);
        means
    }

    /// A convolution with its batch normalisation folded in.
    fn layer(&mut self, conv: &str, norm: &str, input: &Map, stride: usize) -> Result<Map, String> {
        let (kernel, bias) = self.folded(conv, norm, input.channels)?;
        let (channels, _, side, _) = kernel.dim();
        let bias = self.graph.constant(&[channels], &bias.to_vec());
        let [value] = if self.in_rows {
            let product = self.product(input, &kernel, stride);
            [self.graph.apply("Add", &[&product, &bias])]
        } else {
            let values = kernel.as_slice().expect("a new array is contiguous");
            let kernel = self.graph.constant(kernel.shape(), values);
            self.graph.apply_with("Conv", &[&input.value, &kernel, &bias], window(side, stride))
        };
        Ok(input.stepped(value, stride, channels))
    }

    /// A convolution of rows, as each window's values times a matrix.
    fn product(&mut self, input: &Map, kernel: &Array4<f32>, stride: usize) -> Value {
        let (channels, depth, side, _) = kernel.dim();
        let by_window = kernel.view().permuted_axes([2, 3, 1, 0]).as_standard_layout().into_owned();
        let matrix = by_window.into_shape_with_order((side * side * depth, channels));
        let matrix = matrix.expect("the sizes are the kernel's");
        if self.engine != Engine::OrtInt8 {
            let (windows, matrix) = (self.unfold(input, side, stride), self.matrix(&matrix));
            return self.graph.apply("MatMul", &[&windows, &matrix]);
        }
        // The input has been through a ReLU, so its zero is byte 0, which is what pads it.
        let [value, scale, zero] =
            self.graph.apply_with("DynamicQuantizeLinear", &[&input.value], []);
        let windows = self.unfold(&Map { value, ..*input }, side, stride);
        let largest = matrix.fold_axis(Axis(0), f32::MIN_POSITIVE, |most, x| most.max(x.abs()));
        let steps = largest / LARGEST_WEIGHT;
        let matrix = self.matrix(&(matrix / &steps).mapv(|weight| weight.round() as i8));
        let sums = self.graph.apply("MatMulInteger", &[&windows, &matrix, &zero]);
        let [sums] =
            self.graph.apply_with("Cast", &[&sums], [Attribute::one("to", f32::CODE.into())]);
        let steps = self.graph.constant(&[channels], &steps.to_vec());
        let scales = self.graph.apply("Mul", &[&scale, &steps]);
        self.graph.apply("Mul", &[&sums, &scales])
    }

    fn matrix<T: Element>(&mut self, matrix: &Array2<T>) -> Value {
        self.graph.constant(matrix.shape(), matrix.as_slice().expect("it is in standard layout"))
    }

    /// A row for each step of a window, holding all that the window covers.
    fn unfold(&mut self, map: &Map, side: usize, stride: usize) -> Value {
        if (side, stride) == (1, 1) {
            return map.value.clone();
        }
        let mut frames = self.graph.reshape(&map.value, &map.by_frame());
        if side > 1 {
            let one_more_pixel = self.graph.constant(&[6], &[0_i64, 0, 0, 0, 1, 0]);
            frames = self.graph.apply("Pad", &[&frames, &one_more_pixel]);
        }
        let places = map.windows(side, stride);
        let places = self.graph.constant(&[places.len()], &places);
        let [taken] =
            self.graph.apply_with("Gather", &[&frames, &places], [Attribute::one("axis", 1)]);
        self.graph.reshape(&taken, &[-1, (side * side * map.channels) as i64])
    }

    /// The kernel and bias that do a convolution and its batch normalisation at once:
    /// kernel · γ / √(variance + ε), and β − mean · γ / √(variance + ε).
    fn folded(
        &mut self,
        conv: &str,
        norm: &str,
        depth: usize,
    ) -> Result<(Array4<f32>, Array1<f32>), String> {
        let name = format!("{conv}.weight");
        let (shape, values) = self.tensor(&name)?;
        let shape = match shape[..] {
            [channels @ (1..), own_depth, side @ (1 | 3 | 7), across]
                if (own_depth, across) == (depth, side) =>
            {
                (channels, depth, side, side)
            }
            _ => return Err(format!("`{name}` has the shape {shape:?}, unlike a plain ResNet's")),
        };
        let mut vector = |part: &str| match self.tensor(&format!("{norm}.{part}"))? {
            (_, values) if values.len() == shape.0 => Ok(Array1::from(values)),
            _ => Err(format!("`{norm}.{part}` does not match `{name}`")),
        };
        let scale = vector("weight")? / (vector("running_var")? + EPSILON).sqrt();
        let bias = vector("bias")? - vector("running_mean")? * &scale;
        let mut kernel =
            Array4::from_shape_vec(shape, values).map_err(|error| error.to_string())?;
        kernel.outer_iter_mut().zip(scale).for_each(|(mut filter, scale)| filter *= scale);
        Ok((kernel, bias))
    }

    fn has(&self, conv: &str) -> bool {
        self.unused.contains(&format!("{conv}.weight"))
    }

    fn tensor(&mut self, name: &str) -> Result<(Vec<usize>, Vec<f32>), String> {
        let absent = |_| format!("it has no `{name}`, so it is not a timm or torchvision ResNet");
        let tensor = self.tensors.tensor(name).map_err(absent)?;
        if tensor.dtype() != Dtype::F32 {
            return Err(format!("`{name}` is {}; save the weights as F32", tensor.dtype()));
        }
        self.unused.remove(name);
        let values = tensor.data().as_chunks().0.iter().copied().map(f32::from_le_bytes);
        Ok((tensor.shape().to_vec(), values.collect()))
    }
}

fn window(side: usize, stride: usize) -> [Attribute; 3] {
    [
        Attribute::list("kernel_shape", &[side; 2]),
        Attribute::list("strides", &[stride; 2]),
        Attribute::list("pads", &[side / 2; 4]),
    ]
}
