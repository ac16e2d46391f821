//! Tests of the pictures of explanations.

use faultrank_core::{Columns, Scale};
use faultrank_explain::{Comparison, Explanation, Importances, Method, Similarities};
use faultrank_report::chart::Chart;
use faultrank_report::explain::{HeatMap, Waterfall, importance_bars, page};

const NAMES: [&str; 3] = ["age", "churn", "size"];

fn explanation(names: [&str; 3], baseline: f64, amounts: [f64; 3]) -> Explanation {
    let (columns, values) = (Columns::named(names).unwrap(), vec![7.0, f64::NAN, 0.25]);
    let score = baseline + amounts.iter().sum::<f64>();
    Explanation::new(columns, values, baseline, amounts.into(), score, Scale::LogOdds, Method::Shap)
        .unwrap()
}

/// The value of an attribute in each rectangle.
fn of_rectangles(svg: &str, attribute: &str) -> Vec<String> {
    let value =
        |tag: &str| Some(tag.split_once(&format!(" {attribute}=\""))?.1.split_once('"')?.0.into());
    svg.split("<rect").skip(1).filter_map(value).collect()
}

fn pixels(svg: &str, attribute: &str) -> Vec<f64> {
    of_rectangles(svg, attribute).iter().map(|value| value.parse().unwrap()).collect()
}

#[test]
fn a_waterfalls_bars_join_up_in_proportion() {
    let svg = Waterfall::new(&explanation(NAMES, -1.0, [-2.0, 4.0, 1.0]), 2).to_svg();
    let (x, width) = (pixels(&svg, "x"), pixels(&svg, "width"));
    for (a, b) in [
        (width[0], 2.0 * width[1]),
        (width[1], 2.0 * width[2]),
        (x[0] + width[0], x[1] + width[1]),
        (x[1], x[2]),
    ] {
        assert!((a - b).abs() < 0.3, "{x:?} {width:?}");
    }
    assert_eq!(
        of_rectangles(&svg, "style"),
        ["up", "down", "up"].map(|c| format!("fill:var(--{c})"))
    );
    for words in [">churn<", ">missing<", ">+4<", ">1 other<", ">log-odds<"] {
        assert!(svg.contains(words), "{words}");
    }
}

#[test]
fn a_gap_between_models_shows_the_change_of_baseline() {
    let [first, second] =
        [1.0, 0.5].map(|baseline| explanation(NAMES, baseline, [baseline, 0.0, 0.0]));
    let svg = Waterfall::of_gap(&Comparison::between(&first, &second).unwrap(), ["new", "old"], 5)
        .to_svg();
    let width = pixels(&svg, "width");
    // Each end of a bar is written to a tenth of a pixel.
    assert!(width.len() == 2 && (width[0] - width[1]).abs() < 0.15, "{width:?}");
    assert!(svg.contains(">change of baseline<"));
    assert!(svg.find(">old<").unwrap() < svg.find(">new<").unwrap());
}

#[test]
fn bars_leave_out_unused_features() {
    let importances = Importances::mean_contribution(&[explanation(NAMES, 0.0, [1.0, 0.0, -3.0])]);
    let svg = importance_bars(&importances.unwrap(), 9).to_svg();
    assert!(svg.find(">size<").unwrap() < svg.find(">age<").unwrap() && !svg.contains("churn"));
}

#[test]
fn a_heat_map_tells_opposite_from_undefined_and_thins_long_lists() {
    let all = [1.0, -1.0, 0.0].map(|amount| explanation(NAMES, 0.0, [amount; 3]));
    let svg = HeatMap::new(&Similarities::of(&all).unwrap(), ["a", "b"]).to_svg();
    assert!(svg.contains("a and b: −1.00") && svg.contains("a and 3: –"));

    let many = Similarities::of(all.iter().cycle().take(300)).unwrap();
    let svg = HeatMap::new(&many, [""; 0]).to_svg();
    assert_eq!(svg.matches(" and ").count(), 40 * 40);
    assert!(svg.contains(">1 and 300: "));
}

#[test]
fn a_page_ranks_its_rows_and_keeps_names_as_text() {
    let names = ["<script>", "b", "c"];
    let rows = [1.0, 2.0].map(|amount| explanation(names, 0.0, [amount, 0.5, 0.0]));
    let html = page("Reasons", &["low", "<img>"], &rows).unwrap().to_html();
    assert!(
        html.contains("Rank 1: &#60;img&#62;")
            && html.contains("Rank 2: low")
            && html.contains("2 of 3")
    );
    assert!(!html.contains("<script") && !html.contains("<img"));

    let constant =
        page("Reasons", &["only"], &[explanation(NAMES, 0.0, [0.0; 3])]).unwrap().to_html();
    assert!(constant.contains("No feature makes any difference") && !constant.contains("NaN"));
    assert!(page("Reasons", &["one"], &rows).is_err() && page("Reasons", &[""; 0], &[]).is_err());
}
