//! TOML shapes that remember where they were written.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, Range};

use records::Value;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::value::MapAccessDeserializer;
use serde::de::{self, IntoDeserializer, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::mistake::Mistake;

/// A value and its place in the suite's text.
#[derive(Clone, Debug)]
pub struct At<T> {
    pub span: Range<usize>,
    pub value: T,
}

impl<T> At<T> {
    pub fn mistake(&self, message: impl Into<String>) -> Mistake {
        Mistake::at(self.span.clone(), message)
    }

    pub fn with<U>(&self, value: U) -> At<U> {
        At { span: self.span.clone(), value }
    }
}

impl At<String> {
    /// The value that the word stands for, in any letter case. `kind` is what the words name.
    pub fn choose<'a, T>(
        &self,
        kind: &str,
        choices: impl IntoIterator<Item = (&'a str, T)>,
    ) -> Result<T, Mistake> {
        let mut known = Vec::new();
        for (word, value) in choices {
            if word.eq_ignore_ascii_case(self.trim()) {
                return Ok(value);
            }
            known.push(word);
        }
        Err(Mistake::unknown(self.span.clone(), kind, self, known))
    }
}

impl<T> Deref for At<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for At<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        toml::Spanned::deserialize(deserializer).map(|spanned: toml::Spanned<T>| Self {
            span: spanned.span(),
            value: spanned.into_inner(),
        })
    }
}

/// One value, or a list of at least one.
#[derive(Clone, Debug)]
pub struct Many<T>(pub Vec<At<T>>);

/// Of a list of variants, back ends, budgets, constraints or the like, which multiplies the work.
const MAX_SHORT_LIST: usize = 100;

impl<T> Many<T> {
    pub fn short(&self) -> Result<&[At<T>], Mistake> {
        match self.0.get(MAX_SHORT_LIST) {
            Some(excess) => {
                Err(excess.mistake(format!("this list takes at most {MAX_SHORT_LIST} values")))
            }
            None => Ok(&self.0),
        }
    }

    /// What the items of a short list stand for, each once, in the order written.
    pub fn distinct<U: PartialEq>(
        &self,
        mut check: impl FnMut(&At<T>) -> Result<U, Mistake>,
    ) -> Result<Vec<U>, Mistake> {
        let mut values = Vec::new();
        for written in self.short()? {
            let value = check(written)?;
            if !values.contains(&value) {
                values.push(value);
            }
        }
        Ok(values)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Many<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let At { span, value } = At::<OneOrList<T>>::deserialize(deserializer)?;
        Ok(Self(match value {
            OneOrList::One(value) => vec![At { span, value }],
            OneOrList::List(list) => list,
        }))
    }
}

enum OneOrList<T> {
    One(T),
    List(Vec<At<T>>),
}

/// Visitor methods that hand a scalar on to `$build`.
macro_rules! visit_scalars {
    ($build:expr) => {
        visit_scalars!($build; visit_bool bool, visit_i64 i64, visit_f64 f64, visit_str &str);
    };
    ($build:expr; $($method:ident $scalar:ty),*) => {$(
        fn $method<E: de::Error>(self, scalar: $scalar) -> Result<Self::Value, E> {
            $build(scalar)
        }
    )*};
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for OneOrList<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Either<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> Visitor<'de> for Either<T> {
            type Value = OneOrList<T>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a value or a list")
            }

            visit_scalars!(|scalar| T::deserialize(IntoDeserializer::into_deserializer(scalar))
                .map(OneOrList::One));

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Self::Value, A::Error> {
                T::deserialize(MapAccessDeserializer::new(map)).map(OneOrList::One)
            }

            fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
                let list: Vec<_> = std::iter::from_fn(|| items.next_element().transpose())
                    .collect::<Result<_, _>>()?;
                if list.is_empty() {
                    Err(de::Error::custom("this list is empty: add a value, or remove the key"))
                } else {
                    Ok(OneOrList::List(list))
                }
            }
        }

        deserializer.deserialize_any(Either(PhantomData))
    }
}

/// A number, a boolean or text.
#[derive(Clone, Debug)]
pub struct Scalar(pub Value);

impl<'de> Deserialize<'de> for Scalar {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Any;

        impl Visitor<'_> for Any {
            type Value = Scalar;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a number, a boolean or text")
            }

            visit_scalars!(|scalar| Ok(Scalar(Value::from(scalar))));
        }

        deserializer.deserialize_any(Any)
    }
}

/// A table whose keys are the user's, in the order written.
#[derive(Clone, Debug)]
pub struct Named<T>(pub Vec<(At<String>, T)>);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Named<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Entries<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> Visitor<'de> for Entries<T> {
            type Value = Named<T>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a table, such as { n = 1024 }")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
                std::iter::from_fn(|| map.next_entry().transpose())
                    .collect::<Result<_, _>>()
                    .map(Named)
            }
        }

        deserializer.deserialize_map(Entries(PhantomData))
    }
}

/// Implements `JsonSchema` for a shape that is spelled out wherever it is used.
macro_rules! inline_schema {
    ($shape:ident $(<$T:ident>)?, |$generator:pat_param| $schema:expr) => {
        impl$(<$T: JsonSchema>)? JsonSchema for $shape$(<$T>)? {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> Cow<'static, str> {
                stringify!($shape).into()
            }

            fn json_schema($generator: &mut SchemaGenerator) -> Schema {
                $schema
            }
        }
    };
}

inline_schema!(At<T>, |generator| generator.subschema_for::<T>());
inline_schema!(Scalar, |_| json_schema!({ "type": ["number", "boolean", "string"] }));
inline_schema!(
    Named<T>,
    |generator| json_schema!({ "type": "object", "additionalProperties": generator.subschema_for::<T>() })
);
inline_schema!(Many<T>, |generator| {
    let item = generator.subschema_for::<T>();
    json_schema!({ "anyOf": [item, { "type": "array", "items": item, "minItems": 1 }] })
});
