//! One definition in a source file.

use std::ops::Range;

use serde::Serialize;

use super::facts::SymbolId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ts_rs::TS)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Function,
    Method,
    Class,
    Struct,
    Interface,
    Trait,
    Enum,
    Type,
    Module,
    Impl,
    Macro,
    Const,
    Field,
    Component,
    Heading,
    Table,
    View,
    Index,
    Sequence,
    Trigger,
    Policy,
}

impl Kind {
    const ALL: [Self; 21] = [
        Self::Function,
        Self::Method,
        Self::Class,
        Self::Struct,
        Self::Interface,
        Self::Trait,
        Self::Enum,
        Self::Type,
        Self::Module,
        Self::Impl,
        Self::Macro,
        Self::Const,
        Self::Field,
        Self::Component,
        Self::Heading,
        Self::Table,
        Self::View,
        Self::Index,
        Self::Sequence,
        Self::Trigger,
        Self::Policy,
    ];

    /// As the index stores it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Function => "function",
            Self::Method => "method",
            Self::Class => "class",
            Self::Struct => "struct",
            Self::Interface => "interface",
            Self::Trait => "trait",
            Self::Enum => "enum",
            Self::Type => "type",
            Self::Module => "module",
            Self::Impl => "impl",
            Self::Macro => "macro",
            Self::Const => "const",
            Self::Field => "field",
            Self::Component => "component",
            Self::Heading => "heading",
            Self::Table => "table",
            Self::View => "view",
            Self::Index => "index",
            Self::Sequence => "sequence",
            Self::Trigger => "trigger",
            Self::Policy => "policy",
        }
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.name() == name)
    }

    pub fn is_callable(self) -> bool {
        matches!(self, Self::Function | Self::Method)
    }

    pub fn is_value(self) -> bool {
        matches!(self, Self::Const | Self::Field)
    }

    pub fn has_methods(self) -> bool {
        matches!(
            self,
            Self::Class | Self::Struct | Self::Interface | Self::Trait | Self::Enum | Self::Impl | Self::Table
        )
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Symbol {
    pub name: String,
    /// The type or definition that holds this one; empty at the top level.
    pub owner: String,
    pub kind: Kind,
    pub signature: String,
    /// Lines count from 1, and both ends are included.
    pub start: usize,
    pub end: usize,
    pub name_line: usize,
    /// Where its doc comment and attributes start, or else `start`.
    pub lead_line: usize,
    pub bytes: Range<usize>,
    /// Defined inside a function.
    pub is_local: bool,
    pub parent: Option<SymbolId>,
    /// One name for each, which is empty where a parameter has none.
    pub parameters: Vec<String>,
}
