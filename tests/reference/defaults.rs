//! The value of a field that a file leaves out, as RON.

use syn::{Expr, ExprCall, Field, Fields, Item, Lit, Token, UnOp, punctuated::Punctuated};

use super::{
    attributes::{Serde, written_name},
    fields::{Kind, length},
    sources::{Declared, Scope, code, string},
};

/// `None` if the field is required. `owner` is its struct or enum.
pub fn of_field(owner: Declared, field: &Field) -> Option<String> {
    let serde = Serde::of(&field.attrs);
    let owners = Serde::of(owner.attributes());
    assert!(
        owners.default_function.is_none(),
        "cannot explain the default of {}",
        owner.path()
    );
    let kind = || Kind::of(owner.scope, &field.ty);
    if let Some(function) = &serde.default_function {
        Some(Place::within(owner).named(function))
    } else if serde.has_default {
        Some(of_kind(&kind()))
    } else if owners.has_default {
        Some(in_default_struct(owner, field))
    } else {
        // Serde lets an option be left out, unless a function reads it.
        (serde.check.is_none() && matches!(kind(), Kind::Optional(_))).then(|| "None".into())
    }
}

/// What `Default::default()` gives.
fn of_kind(kind: &Kind) -> String {
    match kind {
        Kind::Number | Kind::Whole { .. } => "0".into(),
        Kind::Switch => "false".into(),
        Kind::Text => "\"\"".into(),
        Kind::Letter => panic!("cannot explain a default letter"),
        Kind::Optional(_) => "None".into(),
        Kind::List(_) => "[]".into(),
        Kind::Table(..) => "{}".into(),
        Kind::Array(inner, length) => tuple(vec![of_kind(inner); *length]),
        Kind::Tuple(parts) => tuple(parts.iter().map(of_kind)),
        Kind::Own(own) => of_type(*own),
    }
}

fn of_type(own: Declared) -> String {
    match (own.item, own.member("default")) {
        (Item::Struct(_), None) if own.name == "Colour" => "\"#00000000\"".into(),
        // Each of its fields has a default, which its own table shows.
        (Item::Struct(item), _) if Serde::of(&item.attrs).has_default => "()".into(),
        (Item::Struct(item), _)
            if matches!(item.fields, Fields::Named(_)) && !Serde::of(&item.attrs).is_text =>
        {
            let name = |field: &Field| written_name(field.ident.as_ref().unwrap(), &field.attrs);
            tuple(
                item.fields
                    .iter()
                    .map(|field| format!("{}: {}", name(field), in_default_struct(own, field))),
            )
        }
        (Item::Type(alias), _) => of_kind(&Kind::of(own.scope, &alias.ty)),
        (_, Some(value)) => Place::within(own).ron(value),
        (Item::Enum(item), None) => {
            let is_marked = |variant: &&syn::Variant| {
                variant
                    .attrs
                    .iter()
                    .any(|score_or_time| score_or_time.path().is_ident("default"))
            };
            let variant = item
                .variants
                .iter()
                .find(is_marked)
                .unwrap_or_else(|| panic!("{} has no default", own.path()));
            written_name(&variant.ident, &variant.attrs)
        }
        _ => panic!("cannot explain the default of {}", own.path()),
    }
}

/// The field's value in its struct's `Default`, whether that is derived or written out.
fn in_default_struct(owner: Declared, field: &Field) -> String {
    let Some(whole) = owner.member("default") else {
        return of_kind(&Kind::of(owner.scope, &field.ty));
    };
    let name = code(&field.ident);
    if let Expr::Struct(whole) = whole
        && let Some(given) = whole
            .fields
            .iter()
            .find(|given| code(&given.member) == name)
    {
        return Place::within(owner).ron(&given.expr);
    }
    panic!("cannot explain the default of {}.{name}", owner.path())
}

/// Where an expression stands: its module, and what `Self` means there.
#[derive(Clone, Copy)]
struct Place<'a> {
    scope: Scope<'a>,
    owner: Option<Declared<'a>>,
}

impl<'a> Place<'a> {
    fn within(owner: Declared<'a>) -> Self {
        Self {
            scope: owner.scope,
            owner: Some(owner),
        }
    }

    fn ron(self, value: &Expr) -> String {
        match value {
            Expr::Lit(literal) => literal_ron(&literal.lit),
            Expr::Unary(sign) if matches!(sign.op, UnOp::Neg(_)) => {
                format!("-{}", self.ron(&sign.expr))
            }
            Expr::Array(array) => tuple(array.elems.iter().map(|entry| self.ron(entry))),
            Expr::Tuple(parts) => tuple(parts.elems.iter().map(|part| self.ron(part))),
            Expr::Repeat(array) => {
                tuple(vec![self.ron(&array.expr); length(self.scope, &array.len)])
            }
            Expr::Macro(list) if list.mac.path.is_ident("vec") => {
                let entries = list
                    .mac
                    .parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated);
                let entries = entries.unwrap_or_else(|_| self.give_up(value));
                let entries = Vec::from_iter(entries.iter().map(|entry| self.ron(entry)));
                format!("[{}]", entries.join(", "))
            }
            Expr::Path(path) => self.named(&code(path)),
            Expr::Call(call) => self.call(call),
            _ => self.give_up(value),
        }
    }

    fn call(self, call: &ExprCall) -> String {
        let mut function = code(&call.func);
        if let Some(owner) = self.owner {
            function = function.replace("Self::", &format!("{}::", owner.name));
        }
        match (function.as_str(), &call.args.iter().collect::<Vec<_>>()[..]) {
            (_, []) => self.named(&function),
            // Files need not write `Some`, and `T::from` is the body of `one`.
            ("Some" | "T::from", [value]) => self.ron(value),
            ("Name::like", [name]) => format!("{:?}", string(name)),
            ("Colour::hex", [rgb]) => {
                let rgb: u32 = self.ron(rgb).parse().unwrap_or_else(|_| self.give_up(call));
                format!("\"#{rgb:06x}\"")
            }
            _ => self.give_up(call),
        }
    }

    /// A constant, a variant, or what a function of no arguments returns.
    fn named(self, path: &str) -> String {
        match path {
            "None" => "None".into(),
            "String::new" => "\"\"".into(),
            "Vec::new" => "[]".into(),
            "BTreeMap::new" => "{}".into(),
            _ => match path
                .rsplit_once("::")
                .filter(|_| self.scope.find(path).is_none())
            {
                Some(("Self", member)) => of_member(self.owner.unwrap(), member),
                Some((owner, member)) => of_member(self.scope.get(owner), member),
                None => {
                    let found = self.scope.get(path);
                    Self {
                        scope: found.scope,
                        owner: None,
                    }
                    .ron(found.value())
                }
            },
        }
    }

    fn give_up(self, value: &impl quote::ToTokens) -> ! {
        panic!(
            "cannot explain the default `{}` in {}",
            code(value),
            self.scope.module
        )
    }
}

fn of_member(owner: Declared, name: &str) -> String {
    if name == "default" {
        return of_type(owner);
    }
    if let Item::Enum(item) = owner.item
        && let Some(variant) = item.variants.iter().find(|variant| variant.ident == name)
    {
        return written_name(&variant.ident, &variant.attrs);
    }
    let value = owner
        .member(name)
        .unwrap_or_else(|| panic!("cannot explain {}::{name}", owner.path()));
    Place::within(owner).ron(value)
}

fn literal_ron(literal: &Lit) -> String {
    match literal {
        Lit::Int(number) => number.base10_digits().into(),
        Lit::Float(number) => number.base10_parse::<f64>().unwrap().to_string(),
        Lit::Bool(switch) => switch.value.to_string(),
        _ => panic!("cannot explain the default `{}`", code(literal)),
    }
}

fn tuple(parts: impl IntoIterator<Item = String>) -> String {
    format!("({})", parts.into_iter().collect::<Vec<_>>().join(", "))
}
