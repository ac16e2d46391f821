//! SVG charts.
//!
//! Values that are not finite are left out of every chart.

mod axis;
mod canvas;
mod line;
mod rows;

pub(crate) use axis::{AXIS_HEIGHT, Axis, Ticks};
pub(crate) use canvas::{Anchor, Canvas, Colour, Shape, text_width};
pub use line::{Line, LineChart};
pub use rows::BarChart;
pub(crate) use rows::{Bar, BoxPlot};

/// A picture that can lay itself out for any width. Only faultrank implements it.
pub trait Chart {
    /// Draws it at most `width` pixels wide. A [`Page`](crate::Page) asks for 860 and for 340.
    #[doc(hidden)]
    fn draw(&self, width: f64) -> Canvas;

    /// An SVG file of its own.
    fn to_svg(&self) -> String {
        self.draw(720.0).to_svg()
    }
}
