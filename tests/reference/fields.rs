//! What a field holds, and within what range.

use syn::{Expr, Field, Item, Pat, PathArguments, Stmt, Type};

use super::{
    attributes::Serde,
    sources::{Declared, Scope, code},
};

/// A type, as a file sees it.
pub enum Kind<'a> {
    Number,
    Whole { is_signed: bool },
    Switch,
    Text,
    Letter,
    Optional(Box<Self>),
    List(Box<Self>),
    Array(Box<Self>, usize),
    Tuple(Vec<Self>),
    Table(Box<Self>, Box<Self>),
    Own(Declared<'a>),
}

impl<'a> Kind<'a> {
    pub fn of(scope: Scope<'a>, kind: &Type) -> Self {
        match kind {
            Type::Array(array) => Self::Array(
                Box::new(Self::of(scope, &array.elem)),
                length(scope, &array.len),
            ),
            Type::Tuple(tuple) => Self::Tuple(
                tuple
                    .elems
                    .iter()
                    .map(|part| Self::of(scope, part))
                    .collect(),
            ),
            Type::Path(named) => Self::named(scope, &named.path),
            _ => panic!(
                "cannot explain the type `{}` in {}",
                code(kind),
                scope.module
            ),
        }
    }

    fn named(scope: Scope<'a>, path: &syn::Path) -> Self {
        let (name, arguments) = name_and_arguments(path);
        let argument =
            |index: usize| Box::new(Self::of(scope, &syn::parse_str(&arguments[index]).unwrap()));
        match name.as_str() {
            "f32" | "f64" => Self::Number,
            "i8" | "i16" | "i32" | "i64" => Self::Whole { is_signed: true },
            "u8" | "u16" | "u32" | "u64" | "usize" => Self::Whole { is_signed: false },
            "bool" => Self::Switch,
            "String" => Self::Text,
            "char" => Self::Letter,
            "Option" => Self::Optional(argument(0)),
            "Vec" => Self::List(argument(0)),
            "BTreeMap" => Self::Table(argument(0), argument(1)),
            _ => Self::declared(scope.get(&code(path))),
        }
    }

    /// An alias stands for the type that it names.
    fn declared(own: Declared<'a>) -> Self {
        match own.item {
            Item::Type(alias) => Self::of(own.scope, &alias.ty),
            _ => Self::Own(own),
        }
    }

    /// The game's own types within it.
    pub fn own_types(&self) -> Vec<Declared<'a>> {
        match self {
            Self::Own(own) => vec![*own],
            Self::Optional(inner) | Self::List(inner) | Self::Array(inner, _) => inner.own_types(),
            Self::Tuple(parts) => parts.iter().flat_map(Self::own_types).collect(),
            Self::Table(key, value) => [key.own_types(), value.own_types()].concat(),
            _ => Vec::new(),
        }
    }

    /// In a designer's words, such as `list of (2 × number)`.
    pub fn words(&self, link: &impl Fn(Declared) -> String) -> String {
        match self {
            Self::Number => "number".into(),
            Self::Whole { .. } => "whole number".into(),
            Self::Switch => "true or false".into(),
            Self::Text => "text".into(),
            Self::Letter => "letter".into(),
            Self::Optional(inner) => format!("{} or `None`", inner.words(link)),
            Self::List(inner) => format!("list of {}", inner.words(link)),
            Self::Array(inner, length) => format!("({length} × {})", inner.words(link)),
            Self::Tuple(parts) => {
                let parts = Vec::from_iter(parts.iter().map(|part| part.words(link)));
                format!("({})", parts.join(", "))
            }
            Self::Table(key, value) => {
                format!("table from {} to {}", key.words(link), value.words(link))
            }
            Self::Own(own) => link(*own),
        }
    }

    fn is_unsigned(&self) -> bool {
        match self {
            Self::Optional(inner) | Self::List(inner) | Self::Array(inner, _) => {
                inner.is_unsigned()
            }
            _ => matches!(self, Self::Whole { is_signed: false }),
        }
    }
}

/// A field's kind and range.
pub struct Holding<'a> {
    pub kind: Kind<'a>,
    pub range: String,
    /// It is a list that may not be empty.
    pub needs_entries: bool,
}

impl<'a> Holding<'a> {
    pub fn of(scope: Scope<'a>, field: &Field) -> Self {
        let Some(check) = Serde::of(&field.attrs).check else {
            let kind = Kind::of(scope, &field.ty);
            return Self {
                range: if kind.is_unsigned() { "0 or more" } else { "" }.into(),
                kind,
                needs_entries: false,
            };
        };
        let (name, arguments) = name_and_arguments(&syn::parse_str(&check).unwrap());
        Self::checked(scope, &field.ty, &name, &arguments)
    }

    fn checked(scope: Scope<'a>, kind: &Type, check: &str, arguments: &[String]) -> Self {
        let range = match (check, arguments) {
            ("within", [least, most, ..]) => span(least, most),
            ("hundredths", [least, most, ..]) => {
                span(&format!("{least}e-2"), &format!("{most}e-2"))
            }
            ("positive", [most, ..]) => span(
                &code(scope.get("crate::content::number::SMALLEST").value()),
                most,
            ),
            ("counted", [least, most, ..]) => format!("{} entries", span(least, most)),
            ("deserialize", []) => String::new(),
            _ => return Self::read_by(scope.get(check), arguments),
        };
        Self {
            kind: Kind::of(scope, kind),
            range,
            needs_entries: check == "counted" && arguments[0] != "0",
        }
    }

    /// A reader of the field's own must begin `let value: KIND = CHECK(reader)?;`, which is what the file holds.
    fn read_by(reader: Declared<'a>, given: &[String]) -> Self {
        if let Item::Fn(function) = reader.item
            && let Some(Stmt::Local(first)) = function.block.stmts.first()
            && let (Pat::Type(value), Some(start)) = (&first.pat, &first.init)
            && let Expr::Try(tried) = &*start.expr
            && let Expr::Call(call) = &*tried.expr
            && let Expr::Path(check) = &*call.func
        {
            let (check, mut arguments) = name_and_arguments(&check.path);
            for (parameter, given) in function.sig.generics.const_params().zip(given) {
                for argument in &mut arguments {
                    if parameter.ident == *argument {
                        argument.clone_from(given);
                    }
                }
            }
            return Self::checked(reader.scope, &value.ty, &check, &arguments);
        }
        panic!("cannot explain what {} accepts", reader.path())
    }
}

fn span(least: &str, most: &str) -> String {
    let [least, most] = [least, most].map(|limit| {
        limit
            .replace('_', "")
            .parse::<f64>()
            .unwrap_or_else(|_| panic!("cannot explain the limit `{limit}`"))
    });
    if least == most {
        least.to_string()
    } else {
        format!("{least} to {most}")
    }
}

/// Splits `within::<0, 1>` or `Vec<Name>`.
fn name_and_arguments(path: &syn::Path) -> (String, Vec<String>) {
    let last = path.segments.last().unwrap();
    let arguments = match &last.arguments {
        PathArguments::AngleBracketed(list) => list.args.iter().map(code).collect(),
        _ => Vec::new(),
    };
    (last.ident.to_string(), arguments)
}

pub fn length(scope: Scope, count: &Expr) -> usize {
    code(count).parse().unwrap_or_else(|_| {
        let constant = scope.get(&code(count));
        length(constant.scope, constant.value())
    })
}
