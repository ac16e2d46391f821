//! Tests of the pictures of explanations.

use faultrank_core::{Categories, Columns, Scale};
use faultrank_explain::{Comparison, Explanation, Importances, Method, Similarities};
use faultrank_report::chart::Chart;
use faultrank_report::explain::{Beeswarm, Dependence, HeatMap, Waterfall, importance_bars, page};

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

/// Rows whose `age` adds a tenth of itself, and whose `os` adds 1 for the first of `systems` names.
fn by_age_and_os(rows: usize, systems: usize) -> Vec<Explanation> {
    let names = Categories::texts((0..systems).map(|code| format!("<os{code}>"))).unwrap();
    let columns = Columns::named(["age", "os"]).unwrap().with_categories([(1, names)]).unwrap();
    let explanations = (0..rows).map(|row| {
        let (age, os) = (row as f64, (row % systems) as f64);
        let amounts = vec![age / 10.0, if os == 0.0 { 1.0 } else { -0.1 }];
        let score = amounts.iter().sum();
        Explanation::new(
            columns.clone(),
            vec![age, os],
            0.0,
            amounts,
            score,
            Scale::Raw,
            Method::Shap,
        )
    });
    explanations.map(Result::unwrap).collect()
}

/// Each dot's x, y and style.
fn dots(svg: &str) -> Vec<(f64, f64, &str)> {
    let dots = svg.split("<circle").skip(1).map(|tag| {
        let values: Vec<&str> = tag.split('"').skip(1).step_by(2).collect();
        (values[0].parse().unwrap(), values[1].parse().unwrap(), values[3])
    });
    dots.collect()
}

#[test]
fn a_beeswarm_places_dots_by_contribution_and_colours_them_by_value() {
    let svg = Beeswarm::new(&by_age_and_os(40, 4), 1).unwrap().to_svg();
    let dots = &dots(&svg)[..40];
    assert!(dots.is_sorted_by(|a, b| a.0 < b.0) && !svg.contains(">os<"));
    assert_eq!((dots[0].2, dots[39].2), ("fill:var(--down)", "fill:var(--up)"));

    let large = Beeswarm::new(&by_age_and_os(5000, 4), 2).unwrap().to_svg();
    assert!((800..810).contains(&large.matches("<circle").count()));
    assert!(Beeswarm::new(&[], 3).is_err());
}

#[test]
fn a_contribution_is_drawn_against_a_number_or_by_category() {
    let rows = by_age_and_os(60, 20);
    let svg = Dependence::new(&rows, "age").unwrap().to_svg();
    assert!(dots(&svg).is_sorted_by(|a, b| a.0 < b.0 && a.1 > b.1) && dots(&svg).len() == 60);

    let svg = Dependence::new(&rows, "os").unwrap().to_svg();
    assert!(svg.contains("&#60;os0&#62;: +1 on average") && svg.contains(">8 others<"));
    assert_eq!(dots(&svg).len(), 60);
    assert!(Dependence::new(&rows, "size").is_err());
    assert!(Waterfall::new(&rows[0], 2).to_svg().contains(">&#60;os0&#62;<"));
}
