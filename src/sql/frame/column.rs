//! A PySpark `Column`. Its terms are in postfix order, so `a + 1` is `a`, `1`, `+`.

use serde::{Deserialize, Serialize};

use super::FrameId;

#[derive(Clone, Serialize, Deserialize)]
pub struct Column(pub Vec<Term>);

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Term {
    /// `col("t.a")`, as its parts.
    Name(Vec<String>),
    /// `*`, or all the columns under a name.
    Star(Vec<String>),
    /// `df.a`.
    Reference(Reference),
    Text(String),
    /// Any other constant, as SQL spells it.
    Constant(String),
    /// `expr("…")`, which may end in an alias.
    Sql(String),
    /// A function or an operator, on the `count` terms before it.
    Call {
        name: String,
        count: usize,
        is_distinct: bool,
        ignores_nulls: bool,
    },
    /// It follows a call, that call's `partition_keys`, and its `order_keys`.
    Over {
        partition_keys: usize,
        order_keys: usize,
        frame: Option<WindowFrame>,
    },
    Lambda(Vec<String>),
    /// A generator such as `posexplode` takes several names.
    Alias(Vec<String>),
    Order(Order),
}

/// A column's identity: the frame that made it, and its position there. It lasts for as long as frames pass it on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Origin(pub FrameId, pub usize);

#[derive(Clone, Serialize, Deserialize)]
pub struct Reference {
    pub origin: Origin,
    /// The frame that it was taken from.
    pub frame: FrameId,
    pub name: String,
    /// Which copy is meant, in the condition of a frame's join with itself.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub side: Option<Side>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Side {
    Left,
    Right,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Order {
    pub ascends: bool,
    pub nulls_first: bool,
}

/// Each end is a distance from the current row. `None` is unbounded.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct WindowFrame {
    pub counts_rows: bool,
    pub start: Option<i64>,
    pub end: Option<i64>,
}
