//! Small pictures of some of a classifier's inputs, for a report.

use std::path::{Component, Path, PathBuf};

use faultrank_tables::{Error, Ids, Place};
use jpeg_encoder::{ColorType, Encoder};
use ndarray::{Array3, ArrayD, Axis, Ix3, s};
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::options::DecoderOptions;
use zune_png::PngDecoder;

use crate::open::{Opened, open_any};

/// The longest side of a thumbnail, in pixels.
const SIDE: usize = 192;
/// The longest side of an image that is decoded.
const MAX_SIDE: usize = 10_000;

/// Shades by row, column and channel: grey or red, green and blue, and perhaps an opacity.
type Pixels = Array3<u8>;
type Failure = Box<dyn std::error::Error + Send + Sync>;

/// A JPEG thumbnail for each of these `rows` of the inputs. It holds none of a photograph's metadata.
///
/// `source` is a folder of PNG or JPEG files, where an input's id is its path with or without the
/// ending. Or it is an array with an image for each input in order: by height and width, with up to
/// four channels first or last. Its values may have any range.
///
/// # Errors
/// If an image is absent, damaged, or over 10,000 pixels on a side; if an id leads out of the
/// folder; or if the array has another shape.
pub fn read_thumbnails(
    source: impl AsRef<Path>,
    ids: &Ids,
    rows: &[usize],
) -> Result<Vec<Vec<u8>>, Error> {
    let source = source.as_ref();
    if source.is_dir() {
        return rows.iter().map(|&row| of_file(&find(source, &ids.get(row))?)).collect();
    }
    let array = match open_any(source, &["images", "image", "x"])? {
        Opened::Array(array) if array.shape().first() == Some(&ids.rows()) => array,
        _ => {
            let message =
                format!("expected a folder of images, or an array of {} of them", ids.rows());
            return Err(Place::file(source).invalid(message));
        }
    };
    let mut thumbnails = Vec::with_capacity(rows.len());
    for &row in rows {
        let pixels = array.item(row).and_then(of_values).ok_or_else(|| {
            let shape = array.shape();
            Place::file(source).invalid(format!(
                "its shape is {shape:?}; expected images by height and width, with up to 4 channels"
            ))
        })?;
        thumbnails.push(
            thumbnail(&pixels).map_err(|cause| Place::file(source).invalid(cause.to_string()))?,
        );
    }
    Ok(thumbnails)
}

fn find(folder: &Path, id: &str) -> Result<PathBuf, Error> {
    let path = folder.join(id);
    // A report is passed around, so an id must not be able to put any other file into it.
    let below = path.strip_prefix(folder).ok();
    if !below
        .is_some_and(|below| below.components().all(|part| matches!(part, Component::Normal(_))))
    {
        return Err(
            Place::file(folder).invalid(format!("the id `{id}` is not a path below this folder"))
        );
    }
    let candidates = ["", ".png", ".jpg", ".jpeg", ".JPEG", ".JPG", ".PNG"]
        .map(|end| folder.join(format!("{id}{end}")));
    candidates.into_iter().find(|path| path.is_file()).ok_or_else(|| {
        Place::file(&path)
            .invalid("there is no such image; each id must be a path below the folder of --images")
    })
}

fn of_file(path: &Path) -> Result<Vec<u8>, Error> {
    let file = std::fs::read(path).map_err(|cause| Error::read(path, cause))?;
    decode(&file).and_then(|pixels| thumbnail(&pixels)).map_err(|cause| {
        Place::file(path)
            .invalid(format!("it cannot be read as PNG or JPEG: {}", cause.to_string().trim()))
    })
}

fn decode(file: &[u8]) -> Result<Pixels, Failure> {
    let options = DecoderOptions::default().set_max_width(MAX_SIDE).set_max_height(MAX_SIDE);
    let (shades, size) = if file.starts_with(b"\x89PNG") {
        let mut decoder =
            PngDecoder::new_with_options(ZCursor::new(file), options.png_set_strip_to_8bit(true));
        (decoder.decode_raw().map_err(|cause| format!("{cause:?}"))?, decoder.dimensions())
    } else {
        let mut decoder = JpegDecoder::new_with_options(ZCursor::new(file), options);
        (decoder.decode().map_err(|cause| format!("{cause:?}"))?, decoder.dimensions())
    };
    let (width, height) = size
        .filter(|&(width, height)| 0 < width * height && width * height <= shades.len())
        .ok_or("it is empty")?;
    Ok(Pixels::from_shape_vec((height, width, shades.len() / (width * height)), shades)?)
}

/// An image whose darkest value is black and whose lightest is white.
fn of_values(values: ArrayD<f64>) -> Option<Pixels> {
    let values = if values.ndim() == 2 { values.insert_axis(Axis(2)) } else { values };
    let mut values =
        values.into_dimensionality::<Ix3>().ok().filter(|values| !values.is_empty())?;
    if values.len_of(Axis(2)) > 4 {
        values = values.permuted_axes([1, 2, 0]);
    }
    let darkest = values.fold(f64::INFINITY, |darkest, &value| darkest.min(value));
    let lightest = values.fold(f64::NEG_INFINITY, |lightest, &value| lightest.max(value));
    let shade = |value: f64| (255.0 * (value - darkest) / (lightest - darkest)).round() as u8;
    (values.len_of(Axis(2)) <= 4).then(|| values.mapv(shade))
}

/// Each pixel is the mean of those that it covers. A small image is enlarged, so that a browser
/// does not blur it.
fn thumbnail(pixels: &Pixels) -> Result<Vec<u8>, Failure> {
    let (height, width, channels) = pixels.dim();
    let [rows, columns] = [height, width].map(|side| (side * SIDE / height.max(width)).max(1));
    let covered = |at: usize, count: usize, side: usize| {
        let start = at * side / count;
        start..((at + 1) * side / count).max(start + 1)
    };
    let resized = Pixels::from_shape_fn((rows, columns, 3), |(row, column, channel)| {
        let channel = if channels < 3 { 0 } else { channel };
        let area =
            pixels.slice(s![covered(row, rows, height), covered(column, columns, width), channel]);
        (area.iter().map(|&shade| usize::from(shade)).sum::<usize>() / area.len()) as u8
    });
    let mut file = Vec::new();
    let shades = resized.as_slice().unwrap_or_default();
    Encoder::new(&mut file, 85).encode(shades, columns as u16, rows as u16, ColorType::Rgb)?;
    Ok(file)
}
