//! The names and types of the fields of the kinds that argogate validates.

mod table;
#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use super::{Context, Kind, Object, Version};
use crate::document::{Lookup, Node, Type};

#[derive(Debug)]
pub enum Schema {
    Any,
    String,
    Bool,
    Int,
    IntOrString,
    List(Box<Schema>),
    Map(Box<Schema>),
    /// An index of the table.
    Record(usize),
}

#[derive(Debug)]
pub struct Field {
    pub name: &'static str,
    pub schema: Schema,
    pub is_required: bool,
    /// The release of Argo CD that added it, if that is later than 2.8.
    pub since: Option<Version>,
}

static RECORDS: LazyLock<Vec<Vec<Field>>> = LazyLock::new(|| {
    table::RECORDS.iter().map(|(_, fields)| fields.split_whitespace().map(Field::parse).collect()).collect()
});

impl Field {
    fn parse(text: &'static str) -> Self {
        let (text, since) = text.split_once('@').map_or((text, None), |(text, since)| (text, since.parse().ok()));
        let (name, schema) = text.split_once(':').unwrap_or((text, "string"));
        Self {
            name: name.trim_end_matches('!'),
            schema: Schema::parse(schema),
            is_required: name.ends_with('!'),
            since,
        }
    }
}

impl Schema {
    /// The schema of a whole object. Of a kind that is not in the table, only the metadata is known.
    pub fn of(kind: Kind) -> &'static Self {
        static ROOTS: LazyLock<[Schema; 6]> = LazyLock::new(|| {
            ["Application", "ApplicationSet", "AppProject", "ImageUpdater", "ServiceAccount", "Object"]
                .map(Schema::parse)
        });
        let [application, set, project, updater, account, other] = &*ROOTS;
        match kind {
            Kind::Application => application,
            Kind::ApplicationSet => set,
            Kind::AppProject => project,
            Kind::ImageUpdater => updater,
            Kind::ServiceAccount => account,
            _ => other,
        }
    }

    /// A type in the notation of the table, such as `Source`. An unknown name gives `Any`.
    pub fn parse(text: &str) -> Self {
        let inside = |open, close| Some(Box::new(Self::parse(text.strip_prefix(open)?.strip_suffix(close)?)));
        match text {
            "string" => Self::String,
            "bool" => Self::Bool,
            "int" => Self::Int,
            "int|string" => Self::IntOrString,
            _ => (inside('[', ']').map(Self::List).or_else(|| inside('{', '}').map(Self::Map)))
                .or_else(|| table::RECORDS.iter().position(|(name, _)| *name == text).map(Self::Record))
                .unwrap_or(Self::Any),
        }
    }

    /// Empty for anything but a record.
    pub fn fields(&self) -> &'static [Field] {
        if let Self::Record(index) = self { RECORDS.get(*index).map_or(&[], Vec::as_slice) } else { &[] }
    }

    pub fn field(&self, name: &str) -> Option<&'static Field> {
        self.fields().iter().find(|field| field.name == name)
    }

    /// Whether the value has the right type, whatever is inside it.
    #[inline(always)]
    pub fn admits(&self, node: Node<'_>) -> bool {
        match (self, node.kind()) {
            (Self::Int | Self::IntOrString, Type::Float) => node.as_f64().is_some_and(|number| number.fract() == 0.0),
            (Self::Any, _)
            | (_, Type::Null)
            | (Self::String | Self::IntOrString, Type::String)
            | (Self::Bool, Type::Bool)
            | (Self::Int | Self::IntOrString, Type::Int)
            | (Self::List(_), Type::List)
            | (Self::Map(_) | Self::Record(_), Type::Map) => true,
            _ => false,
        }
    }

    pub fn described(&self) -> &'static str {
        match self {
            Self::Any => "anything",
            Self::String => "a string",
            Self::Bool => "a boolean",
            Self::Int => "a whole number",
            Self::IntOrString => "a whole number or a string",
            Self::List(_) => "a list",
            Self::Map(_) | Self::Record(_) => "a map",
        }
    }
}

/// The OpenAPI schema that the installed CRD gives this object, if the context has exactly one.
pub fn installed<'c>(context: &'c Context, object: Object<'_>) -> Option<Node<'c>> {
    let name = match object.kind {
        Kind::Application => "applications.argoproj.io",
        Kind::ApplicationSet => "applicationsets.argoproj.io",
        Kind::AppProject => "appprojects.argoproj.io",
        Kind::ImageUpdater => "imageupdaters.argocd-image-updater.argoproj.io",
        _ => return None,
    };
    let wanted = object.api_version().rsplit('/').next();
    let versions = context
        .named(Kind::CustomResourceDefinition, name)
        .flat_map(|definition| definition.spec().get("versions").items());
    let mut schemas = versions
        .filter(|version| Some(version.text("name")) == wanted)
        .filter_map(|version| version.get("schema").get("openAPIV3Schema"));
    match (schemas.next(), schemas.next()) {
        (only, None) => only,
        _ => None,
    }
}
