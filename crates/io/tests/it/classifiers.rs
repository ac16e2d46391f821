use std::path::Path;

use faultrank_core::{Features, Silent};
use faultrank_inputs::{Method, Prioritiser};
use faultrank_io::{ClassifierData, ClassifierFiles, Error, OutputKind, read_training};
use faultrank_tables::{ColumnOptions, TrainingData};
use ndarray::Array2;
use rand::Rng;

use crate::{assert_refused, file};

const NAMED: &str = "clip,cat,dög\na,0.9,0.1\nb,0.2,0.8\nc,0.6,0.4\n";
const BARE: &str = "0.9,0.1\n0.2,0.8\n0.6,0.4\n";

fn labelled(outputs: &str, labels: &str) -> Result<ClassifierData, Error> {
    let (outputs, labels) = (file(outputs), file(labels));
    let mut files = ClassifierFiles::new(outputs.path(), OutputKind::Probabilities);
    files.labels = Some(labels.path().into());
    files.read()
}

fn training(
    features: &Path,
    targets: &Path,
    groups: Option<&Path>,
) -> Result<TrainingData<'static>, Error> {
    read_training(features, targets, groups, &ColumnOptions::default())
}

#[test]
fn labels_come_as_names_or_indices_by_id_or_by_position() {
    let cases = [
        (NAMED, "anything,label\nc,DÖG\na,cat\n"),
        (NAMED, "id,truth\nc,1.0\nb,-1\na,0\n"),
        (NAMED, "label,clip\ndög,c\n,b\ncat,a\n"),
        (NAMED, ",clip,label\n0,c,1\n1,b,NA\n2,a,0\n"),
        (NAMED, "c,1\na,0\n"),
        (NAMED, "label\n0\n-1\n1\n"),
        (BARE, "id,label\n2,1\n0,0\n"),
        (BARE, ",label\n2,True\n0,False\n"),
        (BARE, "id,label\n1,0\n2,\n3,1\n"),
        (BARE, "0\n-1\n1\n"),
        ("id,1,2\na,0.9,0.1\nb,0.2,0.8\nc,0.6,0.4\n", "id,label\na,1\nc,2.0\n"),
    ];
    for (outputs, labels) in cases {
        let data = labelled(outputs, labels).expect(labels);
        assert_eq!(data.labels.classes(), [Some(0), None, Some(1)], "{labels}");
    }
}

#[test]
fn labels_may_be_an_array_of_names() {
    let outputs = file(NAMED);
    let mut files = ClassifierFiles::new(outputs.path(), OutputKind::Probabilities);
    files.labels = Some("tests/it/arrays/kinds.npz:names".into());
    assert_eq!(files.read().unwrap().labels.classes(), [Some(0), Some(1), Some(0)]);
    files.labels = Some("tests/it/arrays/kinds.npz:uint16".into());
    assert_refused(files.read(), "one-hot");
}

#[test]
fn doubtful_labels_are_refused_with_their_cause() {
    assert_refused(labelled(BARE, "label\n1\n2\n1\n"), "line 3, column `label`: found `2`");
    assert_refused(labelled(BARE, "label\n1\n2\n1\n"), "count from 1");
    assert_refused(labelled(BARE, "id,label\n0,cat\n"), "to use names");
    assert_refused(labelled(BARE, "id,label\n0,1\n3,1\n"), "the id `3` is not in");
    assert_refused(labelled(BARE, "label\n0\n1\n"), "it has 2 rows");
    assert_refused(labelled(NAMED, "id,label\na,cow\n"), "one of the classes `cat`, `dög`");
    assert_refused(labelled(NAMED, "id,label\na,cat\nz,cat\n"), "line 3: the id `z` is not in");
    assert_refused(
        labelled(NAMED, "id,label\na,cat\na,dög\n"),
        "line 3, column `label`: found `dög`; expected `cat`",
    );
    assert_refused(labelled(NAMED, "a,cat\nb,cat\n"), "add a header");
}

#[test]
fn labels_and_remarks_among_the_outputs_are_no_classes() {
    let both = file("label,clip,cat,dog,remarks\n1,a,2.5,1,\n0,b,0.5,3,checked\n");
    let mut files = ClassifierFiles::new(both.path(), OutputKind::Logits);
    files.labels = Some(both.path().into());
    let data = files.read().unwrap();
    assert!(data.inputs.classes().names().eq(["cat", "dog"]));
    assert_eq!((&*data.ids.get(1), data.labels.classes()), ("b", &[Some(1), Some(0)][..]));
}

#[test]
fn an_input_without_a_group_is_alone() {
    let data = labelled(NAMED, "id,label,group\nc,,g\na,cat,g\n").unwrap();
    assert_eq!(data.groups.of_rows(), [0, 1, 0]);
}

#[test]
fn features_are_joined_by_id_and_lend_their_ids() {
    let read = |outputs, features| {
        let (outputs, features) = (file(outputs), file(features));
        let mut files = ClassifierFiles::new(outputs.path(), OutputKind::Probabilities);
        files.features = Some(features.path().into());
        let (ids, seen) = (files.read().unwrap().ids, seen_by_a_ranker(&files));
        (ids.get(0).into_owned(), seen.column(seen.columns().index("own.x").unwrap()))
    };
    assert_eq!(read(NAMED, "id,x\nz,0\nc,3\nb,2\na,1\n"), ("a".into(), vec![1.0, 2.0, 3.0]));
    assert_eq!(read(BARE, "id,x\nc,3\nb,2\na,1\n"), ("c".into(), vec![3.0, 2.0, 1.0]));
}

#[test]
fn outputs_are_taken_as_the_kind_that_was_named() {
    let read = |content, kind| ClassifierFiles::new(file(content).path(), kind).read();
    let confidence =
        |content, kind| read(content, kind).unwrap().inputs.probabilities().confidence()[0];
    assert_eq!(confidence("p\n0.25\n", OutputKind::Sigmoid), 0.75);
    assert_eq!(confidence("z\n0\n", OutputKind::Logits), 0.5);
    assert_eq!(confidence("a,b\n7,7\n", OutputKind::Logits), 0.5);
    assert_refused(read("p\n0.25\n", OutputKind::Probabilities), "sigmoid");
    assert_refused(read("a,b\n\n0.5,0.5\n2,-1\n", OutputKind::Probabilities), "line 4, column");
    assert_refused(read(BARE, OutputKind::Sigmoid), "2 columns");
}

#[test]
fn one_file_can_hold_both_targets_and_groups() {
    let features = file(NAMED);
    let both = file("id;target;group\nc;0,5;x\nb;1;y\na;2;x\nz;9;x\n");
    let data = training(features.path(), both.path(), Some(both.path())).unwrap();
    assert_eq!(data.targets, [2.0, 1.0, 0.5]);
    assert_eq!(data.groups.unwrap().of_rows(), [0, 1, 0]);
    let read = |targets| training(features.path(), file(targets).path(), None);
    assert_refused(read("id,y\na,1\nb,0\n"), "the id `c` is not in");
    assert_refused(read("y\n1\nNaN\n0\n"), "line 3");
}

#[test]
fn the_target_never_becomes_a_feature() {
    let features = file("build,age,label\nx,3,1\nx,4,0\n");
    let apart = file("label\n1\n0\n");
    for targets in ["LABEL".as_ref(), features.path(), apart.path()] {
        let data = training(features.path(), targets, Some("build".as_ref())).unwrap();
        assert!(data.features.columns().names().eq(["age"]));
        assert_eq!((data.targets, data.groups.unwrap().count()), (vec![1.0, 0.0], 1));
    }
}

#[test]
fn a_folder_does_not_hide_a_column_of_its_name() {
    assert!(std::path::Path::new("tests").is_dir());
    let features = file("age,tests\n3,1\n4,0\n");
    let data = training(features.path(), "tests".as_ref(), None).unwrap();
    assert_eq!(data.targets, [1.0, 0.0]);
}

/// What a ranker sees of three inputs, of which the second is misclassified.
fn seen_by_a_ranker(files: &ClassifierFiles) -> Features<'static> {
    let inputs = files.read().unwrap().inputs;
    let labels = faultrank_inputs::Labels::from_indices([0, 0, 0], 2).unwrap();
    let fitted = Prioritiser::fit(&inputs, &labels, &Method::VRANK, 0, &Silent).unwrap();
    fitted.features(&inputs, &[0, 1, 2]).unwrap()
}

#[test]
fn the_label_never_becomes_a_feature() {
    let (outputs, both) = (file(NAMED), file("id,label,blur\na,0,5\nb,0,6\nc,,7\n"));
    let mut files = ClassifierFiles::new(outputs.path(), OutputKind::Probabilities);
    (files.labels, files.features) = (Some(both.path().into()), Some(both.path().into()));
    let seen = seen_by_a_ranker(&files);
    assert!(seen.columns().names().filter(|name| name.starts_with("own.")).eq(["own.blur"]));
}

#[test]
fn arrays_of_clips_are_joined_through_their_list() {
    let (outputs, folder) = (file(NAMED), tempfile::tempdir().unwrap());
    let array = folder.path().join("temporal.npy");
    let values = Features::unnamed(ndarray::array![[1.0], [2.0], [3.0]]).unwrap();
    faultrank_io::write_npy(&array, values.values()).unwrap();
    let mut files = ClassifierFiles::new(outputs.path(), OutputKind::Probabilities);
    files.temporal = Some(array);
    let read = |list: &str| {
        std::fs::write(folder.path().join("clips.csv"), list).unwrap();
        let seen = seen_by_a_ranker(&files);
        seen.column(seen.columns().index("temporal.0").unwrap())
    };
    assert_eq!(read("id\nc\na\nb\n"), [2.0, 3.0, 1.0]);
    assert_eq!(read("id,label\nc,0\na,0\nb,0\n"), [1.0, 2.0, 3.0], "this is no list of its rows");
    std::fs::write(folder.path().join("clips.csv"), "id\nclips/c\nclips/a\nclips/b\n").unwrap();
    assert_refused(files.read(), "the id `a` is not in");

    // Outputs without ids may be in the order of either list.
    let (bare, labels) = (file(BARE), file("id,label\nclips/a,0\nclips/b,1\nclips/c,\n"));
    (files.outputs, files.labels) = (bare.path().into(), Some(labels.path().into()));
    assert_refused(files.read(), "give the outputs a column of ids");
}

/// A folder of 4,500 inputs, more than one block, whose embeddings come in the reverse order.
fn subject_with_embeddings(spoil: impl Fn(&mut Array2<f32>)) -> tempfile::TempDir {
    const ROWS: usize = 4500;
    let folder = tempfile::tempdir().unwrap();
    let mut rng = faultrank_core::seeded(0, 0);
    let mut table = String::from("id,a,b\n");
    let mut labels = String::from("id,label\n");
    let mut embeddings = Array2::zeros((ROWS, 12));
    for row in 0..ROWS {
        let class = usize::from(rng.random_bool(0.5));
        table += &format!("c{row},0,{}\n", class as f64 + rng.random_range(-1.5..0.5));
        if row % 30 == 0 {
            labels += &format!("c{row},{}\n", ["a", "b"][class]);
        }
        embeddings
            .row_mut(ROWS - 1 - row)
            .mapv_inplace(|_| class as f32 + rng.random::<f32>() * 3.0);
    }
    spoil(&mut embeddings);
    let clips: String = (0..ROWS).rev().map(|row| format!("c{row}\n")).collect();
    std::fs::write(folder.path().join("logits.csv"), table).unwrap();
    std::fs::write(folder.path().join("labels.csv"), labels).unwrap();
    std::fs::write(folder.path().join("clips.csv"), format!("id\n{clips}")).unwrap();
    faultrank_io::write_npy(folder.path().join("embeddings.npy"), embeddings).unwrap();
    folder
}

#[test]
fn embeddings_read_on_demand_give_the_same_order_and_reasons() {
    let folder = subject_with_embeddings(|_| {});
    let files = ClassifierFiles::in_folder(folder.path()).unwrap();
    let (whole, on_demand) = (files.read().unwrap(), files.read_on_demand().unwrap());
    assert_eq!(whole.reading.to_string(), on_demand.reading.to_string());
    for method in ["default", "vrank", "trust_score"] {
        let [expected, found] = [&whole, &on_demand].map(|data| {
            let method = method.parse().unwrap();
            let ranked =
                faultrank_inputs::rank(&data.inputs, &data.labels, &method, 0, &Silent).unwrap();
            let reasons = ranked.explain(&data.inputs, &data.labels, 3, &Silent).unwrap();
            (ranked.order, ranked.notes, serde_json::to_string(&reasons).unwrap())
        });
        assert!(found == expected, "{method}");
    }
    // The values are not held, so without the file there are none.
    std::fs::remove_file(folder.path().join("embeddings.npy")).unwrap();
    let refit = Prioritiser::fit(&on_demand.inputs, &on_demand.labels, &Method::Staged, 0, &Silent);
    assert!(refit.unwrap_err().to_string().starts_with("cannot read"));
}

#[test]
fn an_infinite_embedding_that_is_read_on_demand_is_named_by_its_row_in_the_file() {
    let folder = subject_with_embeddings(|embeddings| embeddings[(7, 2)] = f32::INFINITY);
    let data = ClassifierFiles::in_folder(folder.path()).unwrap().read_on_demand().unwrap();
    let refusal = Prioritiser::fit(&data.inputs, &data.labels, &Method::Staged, 0, &Silent);
    let message = refusal.unwrap_err().to_string();
    assert!(message.contains("row 7") && message.contains("infinity"), "{message}");
}
