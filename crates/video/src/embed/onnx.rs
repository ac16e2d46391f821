//! Writing an ONNX graph. The messages hold just the fields used, with `onnx.proto`'s numbers.

use prost::Message;

/// The name of a value in a graph.
#[derive(Clone)]
pub(super) struct Value(String);

/// An element type that a constant can have.
pub(super) trait Element: Copy {
    const CODE: i32;
    fn bytes(self) -> impl IntoIterator<Item = u8>;
}

macro_rules! elements {
    ($($type:ty = $code:literal),+) => {$(
        impl Element for $type {
            const CODE: i32 = $code;
            fn bytes(self) -> impl IntoIterator<Item = u8> {
                self.to_le_bytes()
            }
        }
    )+};
}

elements!(f32 = 1, i8 = 3, i32 = 6, i64 = 7);

#[derive(Message)]
pub(super) struct Graph {
    #[prost(message, repeated, tag = "1")]
    nodes: Vec<Node>,
    #[prost(string, tag = "2")]
    name: String,
    #[prost(message, repeated, tag = "5")]
    constants: Vec<Tensor>,
    #[prost(message, repeated, tag = "11")]
    inputs: Vec<ValueInfo>,
    #[prost(message, repeated, tag = "12")]
    outputs: Vec<ValueInfo>,
}

impl Graph {
    /// Adds an `f32` input. A size of `None` may differ from run to run.
    pub(super) fn input(&mut self, shape: &[Option<usize>]) -> Value {
        let input = Value("input".into());
        let sizes = shape.iter().map(|size| Dimension {
            fixed: size.map(|size| size as i64),
            symbol: size.is_none().then(|| "n".into()),
        });
        self.inputs.push(ValueInfo::of(&input, Some(Shape { dimensions: sizes.collect() })));
        input
    }

    pub(super) fn constant<T: Element>(&mut self, shape: &[usize], values: &[T]) -> Value {
        let name = format!("constant{}", self.constants.len());
        let mut data = Vec::with_capacity(size_of_val(values));
        values.iter().for_each(|value| data.extend(value.bytes()));
        let shape = shape.iter().map(|&size| size as i64).collect();
        self.constants.push(Tensor { shape, element: T::CODE, name: name.clone(), data });
        Value(name)
    }

    /// Adds an operator without attributes.
    pub(super) fn apply(&mut self, operator: &str, inputs: &[&Value]) -> Value {
        let [output] = self.apply_with(operator, inputs, []);
        output
    }

    pub(super) fn apply_with<const OUTPUTS: usize>(
        &mut self,
        operator: &str,
        inputs: &[&Value],
        attributes: impl Into<Vec<Attribute>>,
    ) -> [Value; OUTPUTS] {
        let outputs = std::array::from_fn(|at| Value(format!("value{}.{at}", self.nodes.len())));
        self.nodes.push(Node {
            inputs: inputs.iter().map(|input| input.0.clone()).collect(),
            outputs: outputs.iter().map(|output| output.0.clone()).collect(),
            operator: operator.into(),
            attributes: attributes.into(),
        });
        outputs
    }

    /// One size may be −1, for whatever is left.
    pub(super) fn reshape(&mut self, value: &Value, shape: &[i64]) -> Value {
        let shape = self.constant(&[shape.len()], shape);
        self.apply("Reshape", &[value, &shape])
    }

    /// The bytes of a model with this `f32` output.
    pub(super) fn finish(mut self, output: &Value) -> Vec<u8> {
        self.name = "faultrank".into();
        self.outputs.push(ValueInfo::of(output, None));
        let operators = Some(OperatorSet { version: 17 });
        Model { format_version: 8, graph: Some(self), operators }.encode_to_vec()
    }
}

#[derive(Message)]
pub(super) struct Attribute {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(int64, optional, tag = "3")]
    integer: Option<i64>,
    #[prost(int64, repeated, packed = "false", tag = "8")]
    integers: Vec<i64>,
    #[prost(int32, tag = "20")]
    kind: i32,
}

impl Attribute {
    pub(super) fn one(name: &str, value: i64) -> Self {
        Self { name: name.into(), integer: Some(value), integers: Vec::new(), kind: 2 }
    }

    pub(super) fn list(name: &str, values: &[usize]) -> Self {
        let integers = values.iter().map(|&value| value as i64).collect();
        Self { name: name.into(), integer: None, integers, kind: 7 }
    }
}

#[derive(Message)]
struct Model {
    #[prost(int64, tag = "1")]
    format_version: i64,
    #[prost(message, optional, tag = "7")]
    graph: Option<Graph>,
    #[prost(message, optional, tag = "8")]
    operators: Option<OperatorSet>,
}

#[derive(Message)]
struct OperatorSet {
    #[prost(int64, tag = "2")]
    version: i64,
}

#[derive(Message)]
struct Node {
    #[prost(string, repeated, tag = "1")]
    inputs: Vec<String>,
    #[prost(string, repeated, tag = "2")]
    outputs: Vec<String>,
    #[prost(string, tag = "4")]
    operator: String,
    #[prost(message, repeated, tag = "5")]
    attributes: Vec<Attribute>,
}

#[derive(Message)]
struct Tensor {
    #[prost(int64, repeated, packed = "false", tag = "1")]
    shape: Vec<i64>,
    #[prost(int32, tag = "2")]
    element: i32,
    #[prost(string, tag = "8")]
    name: String,
    #[prost(bytes, tag = "9")]
    data: Vec<u8>,
}

#[derive(Message)]
struct ValueInfo {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(message, optional, tag = "2")]
    kind: Option<Type>,
}

impl ValueInfo {
    fn of(value: &Value, shape: Option<Shape>) -> Self {
        let tensor = Some(TensorType { element: f32::CODE, shape });
        Self { name: value.0.clone(), kind: Some(Type { tensor }) }
    }
}

#[derive(Message)]
struct Type {
    #[prost(message, optional, tag = "1")]
    tensor: Option<TensorType>,
}

#[derive(Message)]
struct TensorType {
    #[prost(int32, tag = "1")]
    element: i32,
    #[prost(message, optional, tag = "2")]
    shape: Option<Shape>,
}

#[derive(Message)]
struct Shape {
    #[prost(message, repeated, tag = "1")]
    dimensions: Vec<Dimension>,
}

#[derive(Message)]
struct Dimension {
    #[prost(int64, optional, tag = "1")]
    fixed: Option<i64>,
    #[prost(string, optional, tag = "2")]
    symbol: Option<String>,
}
