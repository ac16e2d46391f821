//! Tests of the page and the shared charts.

use crate::cards::{Card, Tile};
use crate::chart::{
    Anchor, Axis, Bar, BarChart, BoxPlot, Canvas, Chart, Colour, Line, LineChart, Ticks, text_width,
};
use crate::{Cell, Headline, Page, Table, format};

const HOSTILE: &str = "</title><script>\"'&\u{1b}";

fn charts(name: &str, values: &[f64]) -> [Box<dyn Chart>; 3] {
    let points = values.iter().map(|&value| (value, value));
    let bars = values.iter().map(|&value| Bar::new(name, value).interval(value - 0.1, value + 0.1));
    [
        Box::new(LineChart::new(name, name).line(Line::new(name, points).with_dots())),
        Box::new(BarChart::new(name, bars)),
        Box::new(BoxPlot::new(name).sample(name, values.iter().copied(), Colour::Up)),
    ]
}

#[test]
fn text_stays_text_in_every_block() {
    let mut table = Table::new([HOSTILE]);
    table.row([HOSTILE.into(), Cell::name(HOSTILE), Cell::number(HOSTILE), Cell::lines([HOSTILE])]);
    table.row([Cell::meter(HOSTILE, 0.5)]);
    let mut page = Page::new(HOSTILE);
    page.subtitle(HOSTILE).section(HOSTILE).subsection(HOSTILE).paragraph(HOSTILE).note(HOSTILE);
    page.code(HOSTILE).list([HOSTILE]).headlines([Headline::new(HOSTILE, HOSTILE)]).table(table);
    let tile = Tile::new(HOSTILE, HOSTILE.into(), HOSTILE, Some(b"png"), 99);
    page.cards(vec![Card { heading: HOSTILE.into(), item: Some(tile), ..Card::default() }]);
    let mut documents = Vec::new();
    for chart in charts(HOSTILE, &[1.0, 2.0]) {
        page.figure(&*chart, HOSTILE);
        documents.push(chart.to_svg());
    }
    for document in documents.into_iter().chain([page.to_html()]) {
        assert!(document.contains("&#60;script&#62;&#34;&#39;&#38;"));
        assert!(!document.contains("<script") && !document.contains('\u{1b}'));
    }
    assert!(page.to_html().contains("src=\"data:image/png;base64,cG5n\""));
}

#[test]
fn awkward_values_give_finite_pictures() {
    let cases: [&[f64]; 6] = [
        &[],
        &[0.0],
        &[5.0, 5.0],
        &[f64::NAN, f64::INFINITY, 1.0],
        &[-1e308, 1e308],
        &[0.0, 5e-324],
    ];
    for svg in cases.into_iter().flat_map(|values| charts("a", values)).map(|chart| chart.to_svg())
    {
        assert!(!svg.contains("NaN") && !svg.contains("\"inf"), "{svg}");
    }
}

#[test]
fn ticks_are_round_and_cover_the_values() {
    let labels = |values: [f64; 2], ticks| -> Vec<String> {
        Axis::new(values, (0.0, 260.0), ticks).ticks().map(|(_, label)| label).collect()
    };
    assert_eq!(labels([0.0, 1.0], Ticks::Percent), ["0%", "20%", "40%", "60%", "80%", "100%"]);
    assert_eq!(labels([-0.13, 0.2], Ticks::Number), ["−0.2", "−0.1", "0.0", "0.1", "0.2"]);
    assert_eq!(labels([1.0, 3.0], Ticks::Whole), ["1", "2", "3"]);
    assert_eq!(Axis::new([0.0, 10.0], (300.0, 100.0), Ticks::Number).at(2.5), 250.0);
}

#[test]
fn a_picture_scales_with_its_box() {
    let svg = Canvas::new(340.0, 90.0).to_svg();
    assert!(svg.contains(r#" viewBox="0 0 340 90" width="340" height="90">"#), "{svg}");
}

#[test]
fn a_long_curve_stays_small() {
    let curve = Line::new("a", (0..1_000_000).map(|x| (f64::from(x), f64::from(x).sqrt())));
    assert!(LineChart::new("x", "y").line(curve).to_svg().len() < 20_000);
}

#[test]
fn numbers_are_written_for_people() {
    let written = [0.0, 0.012345, -12.345, 1234567.8, 1.2e-9, f64::NAN].map(format::number);
    assert_eq!(written, ["0", "0.0123", "−12.3", "1,234,568", "1.2e−9", "–"]);
    assert_eq!(format::fixed(-0.0001, 2), "0.00");
    assert_eq!(format::shortened("abcdefghijkl", 7), "ab…ijkl");
}

#[test]
fn capitals_get_the_room_that_they_take() {
    // It takes about 130 pixels in a wide font such as DejaVu Sans.
    assert!(text_width("COMMAND_WINDOW") >= 128.0);

    let shown = |text: &str, room| {
        let mut canvas = Canvas::new(340.0, 20.0);
        canvas.label((0.0, 10.0), text, Anchor::Start, room);
        let svg = canvas.to_svg();
        svg.split_once("<title>").unwrap().0.rsplit_once('>').unwrap().1.to_owned()
    };
    let name = "WWWWWWiiiiiiiiiiiiiiiiiiiiWWWWWWWWWW";
    assert_eq!(shown(name, text_width(name)), name);
    assert_eq!(shown(name, 90.0), "WW…WWWW");
}
