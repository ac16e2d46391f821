//! The values of one Arrow array, as numbers or as text.

use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_array::{Array, ArrayRef, ArrowPrimitiveType};
use arrow_schema::{DataType, TimeUnit};

/// `f32` or `f64`, as a matrix holds it.
pub(crate) trait Float: Copy + Default + Send + Sync {
    fn from_f64(value: f64) -> Self;
}

impl Float for f32 {
    fn from_f64(value: f64) -> Self {
        value as f32
    }
}

impl Float for f64 {
    fn from_f64(value: f64) -> Self {
        value
    }
}

/// Whether [`write_numbers`] can read this type. A duration is a number of seconds.
pub(crate) fn is_numeric(kind: &DataType) -> bool {
    match kind {
        DataType::Dictionary(_, values) => is_numeric(values),
        DataType::Null | DataType::Boolean | DataType::Decimal128(..) | DataType::Duration(_) => {
            true
        }
        _ => kind.is_integer() || kind.is_floating(),
    }
}

/// Whether `f32` holds these numbers, or those of these lists, exactly.
pub(crate) fn is_single_precision(kind: &DataType) -> bool {
    matches!(item_type(kind).unwrap_or(kind), DataType::Float16 | DataType::Float32)
}

/// What a list holds.
pub(crate) fn item_type(kind: &DataType) -> Option<&DataType> {
    match kind {
        DataType::List(item) | DataType::LargeList(item) | DataType::FixedSizeList(item, _) => {
            Some(item.data_type())
        }
        _ => None,
    }
}

/// The items of all the lists in an array, and which of them are in the list of `row`.
pub(crate) fn list_items(lists: &dyn Array, row: usize) -> (&ArrayRef, Range<usize>) {
    if let Some(lists) = lists.as_list_opt::<i32>() {
        let offsets = lists.value_offsets();
        (lists.values(), offsets[row] as usize..offsets[row + 1] as usize)
    } else if let Some(lists) = lists.as_list_opt::<i64>() {
        let offsets = lists.value_offsets();
        (lists.values(), offsets[row] as usize..offsets[row + 1] as usize)
    } else {
        let lists = lists.as_fixed_size_list();
        let length = lists.value_length() as usize;
        (lists.values(), row * length..(row + 1) * length)
    }
}

/// Writes each value of an array that [`is_numeric`], with NaN for those that are missing.
pub(crate) fn write_numbers<T: Float>(array: &dyn Array, out: &mut [T]) {
    match *array.data_type() {
        DataType::Float64 => convert::<Float64Type, T>(array, out, |value| value),
        DataType::Float32 => convert::<Float32Type, T>(array, out, f64::from),
        DataType::Float16 => convert::<Float16Type, T>(array, out, |value| value.to_f64_const()),
        DataType::Int8 => convert::<Int8Type, T>(array, out, f64::from),
        DataType::Int16 => convert::<Int16Type, T>(array, out, f64::from),
        DataType::Int32 => convert::<Int32Type, T>(array, out, f64::from),
        DataType::Int64 => convert::<Int64Type, T>(array, out, |value| value as f64),
        DataType::UInt8 => convert::<UInt8Type, T>(array, out, f64::from),
        DataType::UInt16 => convert::<UInt16Type, T>(array, out, f64::from),
        DataType::UInt32 => convert::<UInt32Type, T>(array, out, f64::from),
        DataType::UInt64 => convert::<UInt64Type, T>(array, out, |value| value as f64),
        DataType::Decimal128(_, scale) => {
            let divisor = 10_f64.powi(scale.into());
            convert::<Decimal128Type, T>(array, out, |digits| digits as f64 / divisor);
        }
        DataType::Duration(unit) => {
            let (ticks, per_second) = (ticks(array), ticks_per_second(unit) as f64);
            for (number, &count) in out.iter_mut().zip(&*ticks) {
                *number = T::from_f64(count as f64 / per_second);
            }
        }
        DataType::Boolean => {
            for (number, is_true) in out.iter_mut().zip(array.as_boolean().values()) {
                *number = T::from_f64(f64::from(is_true));
            }
        }
        DataType::Dictionary(..) if !array.as_any_dictionary().values().is_empty() => {
            let dictionary = array.as_any_dictionary();
            let mut values = vec![T::default(); dictionary.values().len()];
            write_numbers(dictionary.values(), &mut values);
            for (number, key) in out.iter_mut().zip(dictionary.normalized_keys()) {
                *number = values[key];
            }
        }
        _ => out.fill(T::from_f64(f64::NAN)),
    }
    if let Some(validity) = array.nulls() {
        for (number, _) in out.iter_mut().zip(validity).filter(|(_, is_valid)| !is_valid) {
            *number = T::from_f64(f64::NAN);
        }
    }
}

fn convert<A: ArrowPrimitiveType, T: Float>(
    array: &dyn Array,
    out: &mut [T],
    to_f64: impl Fn(A::Native) -> f64,
) {
    for (number, &value) in out.iter_mut().zip(array.as_primitive::<A>().values()) {
        *number = T::from_f64(to_f64(value));
    }
}

/// The counts in an array of times or durations, whatever its unit.
fn ticks(array: &dyn Array) -> Vec<i64> {
    array.to_data().buffer::<i64>(0)[..array.len()].to_vec()
}

fn ticks_per_second(unit: TimeUnit) -> i64 {
    match unit {
        TimeUnit::Second => 1,
        TimeUnit::Millisecond => 1_000,
        TimeUnit::Microsecond => 1_000_000,
        TimeUnit::Nanosecond => 1_000_000_000,
    }
}

/// A value of an array of strings or bytes, and `None` for an array of anything else.
pub(crate) fn string(array: &dyn Array, row: usize) -> Option<&str> {
    let from_bytes = |bytes| str::from_utf8(bytes).unwrap_or("<binary>");
    let text = match array.data_type() {
        DataType::Utf8 => array.as_string::<i32>().value(row),
        DataType::LargeUtf8 => array.as_string::<i64>().value(row),
        DataType::Utf8View => array.as_string_view().value(row),
        DataType::Binary => from_bytes(array.as_binary::<i32>().value(row)),
        DataType::LargeBinary => from_bytes(array.as_binary::<i64>().value(row)),
        DataType::BinaryView => from_bytes(array.as_binary_view().value(row)),
        _ => return None,
    };
    Some(if array.is_null(row) { "" } else { text.trim() })
}

/// Every value as a CSV file would hold it. Times are in UTC, and a missing value is empty.
pub(crate) fn texts(array: &dyn Array) -> Vec<String> {
    let mut texts = match array.data_type() {
        DataType::Int64 => displayed::<Int64Type>(array),
        DataType::UInt64 => displayed::<UInt64Type>(array),
        DataType::Float32 => displayed::<Float32Type>(array),
        DataType::Boolean => array.as_boolean().values().iter().map(|v| v.to_string()).collect(),
        DataType::Date32 => {
            let dates = array.as_primitive::<Date32Type>();
            (0..dates.len()).map(|row| or_empty(dates.value_as_date(row))).collect()
        }
        DataType::Date64 => times(array, TimeUnit::Millisecond),
        DataType::Timestamp(unit, _) => times(array, *unit),
        DataType::Dictionary(..) if !array.as_any_dictionary().values().is_empty() => {
            let dictionary = array.as_any_dictionary();
            let values = texts(dictionary.values());
            dictionary.normalized_keys().into_iter().map(|key| values[key].clone()).collect()
        }
        kind if is_numeric(kind) => {
            let mut numbers = vec![0.0_f64; array.len()];
            write_numbers(array, &mut numbers);
            numbers.into_iter().map(|x| or_empty((!x.is_nan()).then_some(x))).collect()
        }
        kind if item_type(kind).is_some() => {
            (0..array.len()).map(|row| list_text(array, row)).collect()
        }
        kind => {
            let text = |row| string(array, row).map_or_else(|| format!("<{kind}>"), String::from);
            (0..array.len()).map(text).collect()
        }
    };
    for (row, text) in texts.iter_mut().enumerate() {
        if array.is_null(row) {
            text.clear();
        }
    }
    texts
}

fn displayed<A: ArrowPrimitiveType<Native: ToString>>(array: &dyn Array) -> Vec<String> {
    array.as_primitive::<A>().values().iter().map(ToString::to_string).collect()
}

fn or_empty(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

fn times(array: &dyn Array, unit: TimeUnit) -> Vec<String> {
    let time = match unit {
        TimeUnit::Second => arrow_array::temporal_conversions::timestamp_s_to_datetime,
        TimeUnit::Millisecond => arrow_array::temporal_conversions::timestamp_ms_to_datetime,
        TimeUnit::Microsecond => arrow_array::temporal_conversions::timestamp_us_to_datetime,
        TimeUnit::Nanosecond => arrow_array::temporal_conversions::timestamp_ns_to_datetime,
    };
    ticks(array).into_iter().map(|count| or_empty(time(count))).collect()
}

/// A list of one text is that text, and a longer one a JSON array. Numbers are left out, as they
/// are read as a matrix.
fn list_text(lists: &dyn Array, row: usize) -> String {
    let (items, range) = list_items(lists, row);
    let kind = items.data_type();
    if is_numeric(kind) || kind.is_nested() {
        return "[…]".to_owned();
    }
    match texts(&items.slice(range.start, range.len())).as_slice() {
        [] => String::new(),
        [only] => only.clone(),
        several => serde_json::Value::from(several).to_string(),
    }
}
