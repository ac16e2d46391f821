//! Explanations of categorical columns, of several classes, and by a method's name.

use faultrank_core::{Cancelled, Categories, Columns, Examples, Features, Silent};
use faultrank_explain::{Allowed, MethodKind, Request, counterfactual, tree_shap, why_above};
use faultrank_rankers::{Boosting, Model, import};
use ndarray::Array2;

/// Tests that take turns on these systems, in this order.
fn tests(systems: [&str; 4]) -> Features<'static> {
    let values = Array2::from_shape_fn((80, 2), |(row, column)| [row % 7, row % 4][column] as f64);
    let systems = Categories::texts(systems).unwrap();
    let columns = Columns::named(["age", "os"]).unwrap().with_categories([(1, systems)]).unwrap();
    Features::new(values, columns).unwrap()
}

fn fails_on_windows() -> Model {
    let features = tests(["linux", "macos", "windows", "bsd"]);
    let failed: Vec<f64> = (0..80).map(|row| f64::from(row % 4 == 2)).collect();
    Boosting::lightgbm().train(&Examples::new(&features, &failed).unwrap(), &Silent).unwrap()
}

#[test]
fn explanations_name_the_category_whatever_its_code() {
    let (model, today) = (fails_on_windows(), tests(["windows", "bsd", "linux", "haiku"]));
    let reasons = tree_shap(&model, &today).unwrap();
    let main = &reasons[0].largest(1)[0];
    assert_eq!((&*main.name, main.category, main.amount > 0.0), ("os", Some("windows"), true));
    assert!(reasons[0].to_string().contains("windows"));
    let json = serde_json::to_value(&reasons[0]).unwrap();
    assert_eq!(json["contributions"][1]["category"], "windows");

    let gap = why_above(&model, &today, 0, 2).unwrap();
    assert!(gap.to_string().contains("windows against linux"), "{gap}");
}

#[test]
fn a_counterfactual_changes_a_category_by_name() {
    let (model, today) = (fails_on_windows(), tests(["windows", "macos", "linux", "bsd"]));
    let lift = |allowed| counterfactual(&model, &today, 3, 20, &[allowed]);
    let found = lift(Allowed::observed("os")).unwrap().unwrap();
    assert_eq!(found.changes[0].to_string(), "os: bsd → windows");
    assert!(lift(Allowed::categories("os", ["bsd"])).unwrap().is_none());
    assert!(lift(Allowed::categories("os", ["plan9"])).is_err());
    assert!(lift(Allowed::range("os", 0.0..=3.0)).is_err());
}

#[test]
fn each_class_is_explained_by_each_method() {
    let file = "/../rankers/tests/import/reference/frames/multiclass.ubj";
    let bytes = std::fs::read(format!("{}{file}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let model = import::read(&bytes, &import::Options::default(), &()).unwrap();
    let values = ndarray::array![[0.5, 0.0], [-1.0, 2.0], [2.0, 1.0]];
    let rows = Features::new(values, model.columns().clone()).unwrap();
    let scores = model.scores(&rows).unwrap();
    for name in ["SHAP", "break_down"] {
        let method: MethodKind = name.parse().unwrap();
        let request = Request { method, rows: Some(&[2]), ..Request::default() };
        let classes = request.explain(&model, &rows, &Silent).unwrap();
        let totals = classes.iter().map(|class| class.explanations[0].score());
        assert_eq!(totals.collect::<Vec<_>>(), scores.row(2).to_vec());

        let cancel = |_: &str, _, _| Err(Cancelled);
        assert!(request.explain(&model, &rows, &cancel).unwrap_err().is_cancelled());
    }
    let error = Request { class: Some(3), ..Request::default() }.explain(&model, &rows, &Silent);
    assert!(error.unwrap_err().to_string().contains("classes 0 to 2"));
}
