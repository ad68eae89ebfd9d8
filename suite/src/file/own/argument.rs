//! The buffers and scalars of a user's kernel.

use std::path::Path;

use kernels::Point;
use kernels::array::{Buffer, BufferId, Element, Fill, Tolerance};
use kernels::workloads::custom::{Data, Npy, Output};

use super::axes::{Axes, whole_at};
use super::wire::{WireArgument, WireFormula, WireTolerance};
use crate::file::formula::Formula;
use crate::file::spanned::At;
use crate::mistake::Mistake;

/// Ours, and then C++'s and NumPy's names where they leave no doubt.
const TYPES: [(&str, Element); 18] = {
    use Element::*;
    [
        ("f32", F32),
        ("f64", F64),
        ("i32", I32),
        ("u32", U32),
        ("i64", I64),
        ("u64", U64),
        ("u8", U8),
        ("float", F32),
        ("double", F64),
        ("int", I32),
        ("unsigned", U32),
        ("float32", F32),
        ("float64", F64),
        ("int32", I32),
        ("uint32", U32),
        ("int64", I64),
        ("uint64", U64),
        ("uint8", U8),
    ]
};
const MAX_ELEMENTS: i64 = 1 << 48;
/// Random integers lie below this unless the suite gives bounds. It suits every type.
const RANDOM_INTEGERS: f64 = 100.0;

pub struct Argument {
    pub name: At<String>,
    element: Element,
    kind: Kind,
}

enum Kind {
    Scalar(Formula),
    Buffer(Box<Array>),
}

struct Array {
    shape: Vec<Formula>,
    contents: Contents,
    expected: Option<At<Npy>>,
    /// Only an output has one.
    tolerance: Option<Tolerance>,
    is_written: bool,
}

enum Contents {
    Poison,
    Constant(Formula),
    Random(Option<[Formula; 2]>),
    File(At<Npy>),
}

impl Argument {
    pub fn check(
        wire: &WireArgument,
        common_tolerance: Option<&At<WireTolerance>>,
        axes: &Axes,
        folder: &Path,
    ) -> Result<Self, Mistake> {
        let name = &wire.name;
        let open = |path: &At<String>| {
            Npy::open(&folder.join(&path.value))
                .map(|npy| path.with(npy))
                .map_err(|reason| path.mistake(reason))
        };
        let (file, expected) = (
            wire.file.as_ref().map(open).transpose()?,
            wire.expected.as_ref().map(open).transpose()?,
        );
        let element = match (&wire.element, file.as_ref().or(expected.as_ref())) {
            (Some(written), _) => written.choose("type", TYPES)?,
            (None, Some(npy)) => npy.element,
            (None, None) => {
                return Err(name.mistake("this argument needs a `type`, such as \"f32\""));
            }
        };
        if let Some(file) = file.as_ref().filter(|file| file.element != element) {
            let mistake = file.mistake(format!(
                "the file holds {}, but the buffer {}",
                file.element.cpp_name(),
                element.cpp_name()
            ));
            return Err(mistake.with_help("convert the array with astype before saving it"));
        }
        let is_output = wire.output || expected.is_some();
        let is_written = is_output || wire.scratch;
        let has_shape = wire.shape.is_some() || file.is_some() || expected.is_some();
        if let Some(tolerance) = wire.tolerance.as_ref().filter(|_| !is_output) {
            return Err(tolerance
                .mistake("only an output has a tolerance")
                .with_help("add `output = true`"));
        }
        let kind = match &wire.value {
            Some(value)
                if !(has_shape || is_written || wire.fill.is_some() || wire.random.is_some()) =>
            {
                Kind::Scalar(axes.formula(value)?)
            }
            None if has_shape => Kind::Buffer(Box::new(Array {
                shape: wire
                    .shape
                    .iter()
                    .flat_map(|shape| &shape.0)
                    .map(|extent| axes.problem_formula(extent))
                    .collect::<Result<_, _>>()?,
                contents: Contents::check(wire, file, is_written, axes)?,
                tolerance: is_output
                    .then(|| check_tolerance(wire.tolerance.as_ref(), common_tolerance, element))
                    .transpose()?,
                expected,
                is_written,
            })),
            _ => return Err(name.mistake(
                "an argument is a scalar with only a `value`, or a buffer with a `shape` or a file",
            )),
        };
        Ok(Self { name: name.clone(), element, kind })
    }

    fn array(&self) -> Option<&Array> {
        if let Kind::Buffer(array) = &self.kind { Some(array) } else { None }
    }

    pub fn is_output(&self) -> bool {
        self.array().is_some_and(|array| array.tolerance.is_some())
    }

    pub fn files(&self) -> impl Iterator<Item = &At<Npy>> {
        self.array().into_iter().flat_map(Array::files)
    }

    pub fn needs_reference(&self) -> bool {
        self.is_output() && self.array().is_some_and(|array| array.expected.is_none())
    }
}

/// The buffers among `arguments`, in their order.
pub fn data_at(arguments: &[Argument], point: &Point) -> Result<Data, Mistake> {
    let mut data = Data::default();
    for (argument, array) in
        arguments.iter().filter_map(|argument| Some((argument, argument.array()?)))
    {
        let id = BufferId(data.buffers.len());
        let fill = array.contents.at(point, argument.element, id)?;
        if !array.is_written {
            data.inputs.push(id);
        } else if !(argument.is_output() && matches!(fill, Fill::Poison)) {
            data.updated.push(id);
        }
        let expected = array.expected.as_ref().map(|file| file.value.clone());
        data.outputs.extend(array.tolerance.map(|tolerance| Output {
            buffer: id,
            expected,
            tolerance,
        }));
        data.buffers.push(Buffer::new(
            &argument.name,
            argument.element,
            array.length_at(point, &argument.name)?,
            fill,
        ));
    }
    Ok(data)
}

/// What a launch passes. Every buffer goes as writable, so a kernel need not say `const`.
pub fn passed_at<'a>(
    arguments: &'a [Argument],
    point: &Point,
) -> Result<Vec<(&'a str, kernels::Argument)>, Mistake> {
    let mut buffers = 0;
    let pass = |argument: &'a Argument| {
        let passed = match &argument.kind {
            Kind::Scalar(formula) => scalar_at(formula, point, argument.element)?,
            Kind::Buffer(_) => {
                buffers += 1;
                kernels::Argument::Output(BufferId(buffers - 1))
            }
        };
        Ok((argument.name.as_str(), passed))
    };
    arguments.iter().map(pass).collect()
}

/// The whole numbers of a type, as far as expressions reach.
fn whole_range(element: Element) -> Option<std::ops::RangeInclusive<i64>> {
    Some(match element {
        Element::F32 | Element::F64 => return None,
        Element::I32 => i32::MIN.into()..=i32::MAX.into(),
        Element::U32 => 0..=u32::MAX.into(),
        Element::I64 => i64::MIN..=i64::MAX,
        Element::U64 => 0..=i64::MAX,
        Element::U8 => 0..=u8::MAX.into(),
    })
}

fn float_at(formula: &Formula, point: &Point, element: Element) -> Result<f64, Mistake> {
    let fits = |number: &f64| element != Element::F32 || (*number as f32).is_finite();
    formula.value_as(point, format_args!("a {}", element.cpp_name()), |value| {
        value.as_number().filter(fits)
    })
}

fn scalar_at(
    formula: &Formula,
    point: &Point,
    element: Element,
) -> Result<kernels::Argument, Mistake> {
    Ok(match whole_range(element) {
        // A narrower type reads the first bytes.
        Some(range) => {
            kernels::Argument::Scalar(element, whole_at(formula, point, range)?.to_le_bytes())
        }
        None if element == Element::F32 => (float_at(formula, point, element)? as f32).into(),
        None => float_at(formula, point, element)?.into(),
    })
}

impl Array {
    fn files(&self) -> impl Iterator<Item = &At<Npy>> {
        let input = if let Contents::File(file) = &self.contents { Some(file) } else { None };
        input.into_iter().chain(&self.expected)
    }

    fn length_at(&self, point: &Point, name: &At<String>) -> Result<usize, Mistake> {
        let extent =
            |formula| whole_at(formula, point, 1..=MAX_ELEMENTS).map(|extent| extent as u64);
        let mut shape: Vec<u64> = self.shape.iter().map(extent).collect::<Result<_, _>>()?;
        let count =
            |shape: &[u64]| shape.iter().fold(1, |all: u64, &extent| all.saturating_mul(extent));
        for file in self.files() {
            // Either side may be flat, but two matrices of one size can be each other's transpose.
            let agrees = shape == file.shape
                || (count(&shape) == count(&file.shape) && shape.len().min(file.shape.len()) <= 1);
            if shape.is_empty() {
                shape = if file.shape.is_empty() { vec![1] } else { file.shape.clone() };
            } else if !agrees {
                return Err(file.mistake(format!(
                    "the file's shape is {:?}, but `{}` has the shape {shape:?}",
                    file.shape, name.value
                )));
            }
        }
        let length =
            Some(count(&shape)).filter(|length| (1..=MAX_ELEMENTS as u64).contains(length));
        length.map(|length| length as usize).ok_or_else(|| {
            name.mistake(format!(
                "`{}` has the shape {shape:?}, but a buffer holds 1 to {MAX_ELEMENTS} elements",
                name.value
            ))
        })
    }
}

impl Contents {
    fn check(
        wire: &WireArgument,
        file: Option<At<Npy>>,
        is_written: bool,
        axes: &Axes,
    ) -> Result<Self, Mistake> {
        let says_random = |fill: &WireFormula| {
            fill.0.as_text().is_some_and(|text| text.trim().eq_ignore_ascii_case("random"))
        };
        Ok(match (&wire.fill, &wire.random, file) {
            (None, None, None) if is_written => Self::Poison,
            (None, None, None) => Self::Random(None),
            (Some(fill), None, None) if says_random(fill) => Self::Random(None),
            (Some(fill), None, None) => Self::Constant(axes.problem_formula(fill)?),
            (None, Some(bounds), None) => match &bounds.0[..] {
                [low, high] => {
                    Self::Random(Some([axes.problem_formula(low)?, axes.problem_formula(high)?]))
                }
                _ => return Err(bounds.0[0].mistake("`random` takes two bounds, such as [-1, 1]")),
            },
            (None, None, Some(file)) => Self::File(file),
            _ => {
                return Err(wire
                    .name
                    .mistake("a buffer takes only one of `fill`, `random` and `file`"));
            }
        })
    }

    fn at(&self, point: &Point, element: Element, buffer: BufferId) -> Result<Fill, Mistake> {
        // An upper bound is itself left out, so it may lie one past the type's range.
        let number = |formula, excess: i64| match whole_range(element) {
            Some(range) => {
                whole_at(formula, point, *range.start()..=range.end().saturating_add(excess))
                    .map(|whole| whole as f64)
            }
            None => float_at(formula, point, element),
        };
        let uniform = |low, high| Fill::Uniform { low, high, stream: buffer.0 as u64 };
        Ok(match self {
            Self::Poison => Fill::Poison,
            Self::Constant(value) => Fill::Constant(number(value, 0)?),
            Self::Random(None) => {
                uniform(0.0, if element.is_integer() { RANDOM_INTEGERS } else { 1.0 })
            }
            Self::Random(Some([low, high])) => {
                let bounds = (number(low, 0)?, number(high, 1)?);
                if bounds.0 >= bounds.1 {
                    return Err(high.mistake("the second bound must be above the first"));
                }
                uniform(bounds.0, bounds.1)
            }
            Self::File(file) => file.fill(),
        })
    }
}

fn check_tolerance(
    own: Option<&At<WireTolerance>>,
    common: Option<&At<WireTolerance>>,
    element: Element,
) -> Result<Tolerance, Mistake> {
    let relative = match element {
        Element::F32 => 1e-5,
        Element::F64 => 1e-12,
        _ => 0.0,
    };
    let Some(written) = own.or(common.filter(|_| !element.is_integer())) else {
        return Ok(Tolerance { absolute: 0.0, relative });
    };
    let WireTolerance { relative, absolute } = written.value;
    if (0.0..1.0).contains(&relative) && (0.0..f64::INFINITY).contains(&absolute) {
        return Ok(Tolerance { absolute, relative });
    }
    Err(written
        .mistake("`relative` must be from 0 to below 1, and `absolute` finite and not negative"))
}
