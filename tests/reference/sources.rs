//! The game's source as syntax, and what each name in it refers to.

use std::{collections::BTreeMap, fs, path::Path};

use quote::ToTokens;
use syn::{
    Attribute, Expr, File, Ident, ImplItem, Item, ItemImpl, Lit, LitStr, Token, Type, UseTree,
    braced,
    parse::{Parse, ParseStream},
    parse_quote,
};

/// Each module by its path, such as `content::map`. The crate's root is the empty path.
pub struct Sources(BTreeMap<String, File>);

/// A type, function or constant, and where it is declared.
#[derive(Clone, Copy)]
pub struct Declared<'a> {
    pub scope: Scope<'a>,
    pub name: &'a Ident,
    pub item: &'a Item,
}

/// A module, from which names are looked up.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    sources: &'a Sources,
    pub module: &'a str,
    pub file: &'a File,
}

impl Sources {
    pub fn read(folder: &Path) -> Self {
        let mut sources = Self(BTreeMap::new());
        sources.read_folder(folder, "");
        sources
    }

    fn read_folder(&mut self, folder: &Path, module: &str) {
        for path in fs::read_dir(folder)
            .unwrap()
            .map(|entry| entry.unwrap().path())
        {
            let stem = path.file_stem().unwrap().to_string_lossy();
            if path.is_dir() {
                self.read_folder(&path, &join(module, &stem));
            } else if path.extension().is_some_and(|ending| ending == "rs") {
                let module = if stem == "mod" || stem == "lib" {
                    module.into()
                } else {
                    join(module, &stem)
                };
                self.0.insert(module, parse(&path));
            }
        }
    }

    pub fn scopes(&self) -> impl Iterator<Item = Scope<'_>> {
        self.0.iter().map(|(module, file)| Scope {
            sources: self,
            module,
            file,
        })
    }

    fn scope(&self, module: &str) -> Option<Scope<'_>> {
        self.0.get_key_value(module).map(|(module, file)| Scope {
            sources: self,
            module,
            file,
        })
    }

    /// By a path from the crate's root.
    pub fn get(&self, path: &str) -> Declared<'_> {
        let (module, name) = path.rsplit_once("::").unwrap();
        self.scope(module)
            .unwrap_or_else(|| panic!("there is no module {module}"))
            .get(name)
    }
}

impl<'a> Scope<'a> {
    pub fn get(self, path: &str) -> Declared<'a> {
        self.find(path)
            .unwrap_or_else(|| panic!("cannot explain `{path}` in {}", self.module))
    }

    /// Follows a path as the compiler would, but not through `use ..::*`.
    pub fn find(self, path: &str) -> Option<Declared<'a>> {
        let Some((first, rest)) = path.split_once("::") else {
            return self
                .declaration(path)
                .or_else(|| self.find(&self.import(path).filter(|full| full != path)?));
        };
        let module = match first {
            "crate" => String::new(),
            "self" => self.module.into(),
            "super" => self
                .module
                .rsplit_once("::")
                .map_or("", |(parent, _)| parent)
                .into(),
            child => join(self.module, child),
        };
        self.sources.scope(&module)?.find(rest)
    }

    fn declaration(self, wanted: &str) -> Option<Declared<'a>> {
        self.file.items.iter().find_map(|item| {
            let name = match item {
                Item::Struct(item) => &item.ident,
                Item::Enum(item) => &item.ident,
                Item::Const(item) => &item.ident,
                Item::Type(item) => &item.ident,
                Item::Fn(item) => &item.sig.ident,
                _ => return None,
            };
            (name == wanted).then_some(Declared {
                scope: self,
                name,
                item,
            })
        })
    }

    fn import(self, name: &str) -> Option<String> {
        self.file.items.iter().find_map(|item| {
            if let Item::Use(item) = item {
                path_to(&item.tree, name)
            } else {
                None
            }
        })
    }

    pub fn impls(self) -> impl Iterator<Item = &'a ItemImpl> {
        self.file.items.iter().filter_map(|item| {
            if let Item::Impl(block) = item {
                Some(block)
            } else {
                None
            }
        })
    }
}

impl<'a> Declared<'a> {
    pub fn path(self) -> String {
        join(self.scope.module, &self.name.to_string())
    }

    pub fn attributes(self) -> &'a [Attribute] {
        match self.item {
            Item::Struct(item) => &item.attrs,
            Item::Enum(item) => &item.attrs,
            _ => panic!("{} is neither a struct nor an enum", self.path()),
        }
    }

    /// The value of one of the type's constants, or what one of its functions returns.
    pub fn member(self, name: &str) -> Option<&'a Expr> {
        let blocks = self
            .scope
            .impls()
            .filter(|block| *self.name == code(&block.self_ty));
        blocks
            .flat_map(|block| &block.items)
            .find_map(|member| match member {
                ImplItem::Const(constant) if constant.ident == name => Some(&constant.expr),
                ImplItem::Fn(function) if function.sig.ident == name => {
                    Some(only_expression(&function.block))
                }
                _ => None,
            })
    }

    /// The value of a constant, or what a function returns.
    pub fn value(self) -> &'a Expr {
        match self.item {
            Item::Const(constant) => &constant.expr,
            Item::Fn(function) => only_expression(&function.block),
            _ => panic!("{} has no value", self.path()),
        }
    }
}

/// Syntax as text, with no spaces.
pub fn code(syntax: &impl ToTokens) -> String {
    syntax.to_token_stream().to_string().replace(' ', "")
}

pub fn string(literal: &Expr) -> String {
    match literal {
        Expr::Lit(syn::ExprLit {
            lit: Lit::Str(text),
            ..
        }) => text.value(),
        _ => panic!("expected a string, found `{}`", code(literal)),
    }
}

fn join(module: &str, name: &str) -> String {
    if module.is_empty() {
        name.into()
    } else {
        format!("{module}::{name}")
    }
}

fn only_expression(block: &syn::Block) -> &Expr {
    match &block.stmts[..] {
        [syn::Stmt::Expr(value, None)] => value,
        _ => panic!(
            "cannot explain `{}`, which is not a single expression",
            code(block)
        ),
    }
}

fn path_to(tree: &UseTree, name: &str) -> Option<String> {
    match tree {
        UseTree::Path(step) => Some(format!("{}::{}", step.ident, path_to(&step.tree, name)?)),
        UseTree::Name(leaf) => (leaf.ident == name).then(|| name.into()),
        UseTree::Rename(leaf) => (leaf.rename == name).then(|| leaf.ident.to_string()),
        UseTree::Group(group) => group.items.iter().find_map(|tree| path_to(tree, name)),
        UseTree::Glob(_) => None,
    }
}

/// Reads a file, with the macros that declare types expanded.
fn parse(path: &Path) -> File {
    let parsed = syn::parse_file(&fs::read_to_string(path).unwrap()).and_then(|mut file| {
        let mut defaults = Vec::new();
        for item in &mut file.items {
            let Item::Macro(call) = item else { continue };
            *item = match code(&call.mac.path).as_str() {
                "numbers" => call.mac.parse_body_with(expand_numbers)?,
                "optional_numbers" => {
                    let group = call.mac.parse_body_with(expand_optional_numbers)?;
                    defaults.push(group.default_impl);
                    group.declaration
                }
                "listed" => call.mac.parse_body_with(expand_listed)?,
                "tuning_file" => call.mac.parse_body_with(expand_tuning_file)?,
                "map_file" => with_map_header(call.mac.parse_body()?),
                _ => continue,
            };
        }
        file.items.extend(defaults);
        Ok(file)
    });
    parsed.unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

fn expand_numbers(input: ParseStream) -> syn::Result<Item> {
    let docs = Attribute::parse_outer(input)?;
    let name = input.parse::<Ident>()?;
    let fields;
    braced!(fields in input);
    let fields = fields.parse_terminated(expand_number, Token![,])?;
    Ok(parse_quote!(#(#docs)* struct #name { #fields }))
}

fn expand_number(input: ParseStream) -> syn::Result<syn::Field> {
    let docs = Attribute::parse_outer(input)?;
    let name = input.parse::<Ident>()?;
    input.parse::<Token![:]>()?;
    let kind: Type = input.parse()?;
    input.parse::<Token![=]>()?;
    let check: LitStr = input.parse()?;
    Ok(parse_quote!(#(#docs)* #[serde(deserialize_with = #check)] #name: #kind))
}

/// What `optional_numbers!` declares.
struct OptionalNumbers {
    declaration: Item,
    default_impl: Item,
}

fn expand_optional_numbers(input: ParseStream) -> syn::Result<OptionalNumbers> {
    let name: Ident = input.parse()?;
    let _affects: Ident = input.parse()?;
    let _what: Ident = input.parse()?;
    let body;
    braced!(body in input);

    let mut fields = Vec::new();
    let mut defaults: Vec<Expr> = Vec::new();
    while !body.is_empty() {
        fields.push(expand_number(&body)?);
        let _or: Ident = body.parse()?;
        defaults.push(body.parse()?);
        body.parse::<Option<Token![,]>>()?;
    }

    let names = fields.iter().map(|field| &field.ident);
    Ok(OptionalNumbers {
        declaration: parse_quote!(#[serde(default)] struct #name { #(#fields),* }),
        default_impl: parse_quote! {
            impl Default for #name {
                fn default() -> Self {
                    Self { #(#names: #defaults),* }
                }
            }
        },
    })
}

fn expand_listed(input: ParseStream) -> syn::Result<Item> {
    let docs = Attribute::parse_outer(input)?;
    let name = input.parse::<Ident>()?;
    let variants;
    braced!(variants in input);
    let variants = variants.parse_terminated(syn::Variant::parse, Token![,])?;
    Ok(parse_quote!(#(#docs)* enum #name { #[default] #variants }))
}

fn expand_tuning_file(input: ParseStream) -> syn::Result<Item> {
    let name: Ident = input.parse()?;
    Ok(parse_quote!(impl Asset for #name { const FOLDER: &str = crate::content::tuning::FOLDER; }))
}

/// Puts the fields that `map_file!` adds in front of a map's own.
fn with_map_header(mut map: syn::ItemStruct) -> Item {
    let source = include_str!("../../src/content/map/header.rs");
    let (_, body) = source.split_once("pub struct $name {").unwrap();
    let (header, _) = body.split_once("$($own_fields)*").unwrap();
    let mut fields: syn::FieldsNamed = syn::parse_str(&format!("{{{header}}}")).unwrap();
    fields.named.extend(map.fields);
    map.fields = fields.into();
    map.into()
}
