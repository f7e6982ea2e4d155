//! What Image Updater is asked to do, whether annotations or an ImageUpdater resource say it.

use super::setting::{Options, Setting, SettingValue};
use crate::budget;
use crate::document::Node;
use crate::grammar::image::credentials::Credentials;
use crate::grammar::image::tags::Strategy;
use crate::grammar::image::write_back::{Method, WriteBackTarget};
use crate::grammar::image::{Entry, Reference};

/// The annotations of one Application, or one ImageUpdater resource.
#[derive(Default)]
pub struct UpdaterConfig<'d> {
    /// One for an `image-list`; one for each item of `applicationRefs` without `useAnnotations`.
    pub groups: Vec<UpdateGroup<'d>>,
    /// Each setting as it is written: once, however many images inherit it.
    pub declared: Vec<DeclaredSetting<'d>>,
    /// Annotations under the prefix that name no setting.
    pub unknown: Vec<Node<'d>>,
}

/// Images, and the way that they are written back.
pub struct UpdateGroup<'d> {
    /// The `image-list`, or the item of `applicationRefs`.
    pub node: Node<'d>,
    pub images: Vec<Image<'d>>,
    pub options: Options<'d>,
}

pub struct Image<'d> {
    /// The `image-list`, or the `imageName`.
    pub node: Node<'d>,
    pub entry: Entry<'d>,
    pub reference: Reference<'d>,
    /// Its own settings, and the shared ones that it does not override.
    pub options: Options<'d>,
}

#[derive(Clone, Copy)]
pub struct DeclaredSetting<'d> {
    pub setting: Setting,
    pub value: SettingValue<'d>,
    /// The alias in an annotation's key; else empty.
    pub alias: &'d str,
    /// False for an annotation that no entry of the `image-list` would read.
    pub is_read: bool,
}

impl<'d> DeclaredSetting<'d> {
    /// Whether the value has white space around it that 0.x, or in a resource any version, does not trim.
    pub fn keeps_white_space(&self) -> bool {
        !matches!(self.setting, Setting::IgnoreTags | Setting::Platforms | Setting::Method | Setting::Branch)
            && self.value.node.as_str().is_some_and(|whole| whole.len() != self.value.text.len())
    }

    /// The namespace that a pull secret or a write-back method names for its Secret.
    pub fn secret_namespace(&self) -> Option<&'d str> {
        match (self.setting, Method::parse(self.value.text)) {
            (Setting::Method, Some(Method::GitSecret { namespace, .. })) => {
                Some(namespace).filter(|own| !own.is_empty())
            }
            (Setting::PullSecret, _) => Some(Credentials::parse(self.value.text).ok()?.secret()?.0),
            _ => None,
        }
    }
}

impl<'d> UpdaterConfig<'d> {
    pub fn images(&self) -> impl Iterator<Item = &Image<'d>> {
        self.groups.iter().flat_map(|group| &group.images)
    }
}

impl<'d> UpdateGroup<'d> {
    /// None if the method is malformed.
    pub fn method(&self) -> Option<Method<'d>> {
        match self.options.text(Setting::Method) {
            "" => Some(Method::ArgoCd),
            text => Method::parse(text),
        }
    }

    pub fn writes_to_git(&self) -> bool {
        self.method().is_some_and(|method| method != Method::ArgoCd)
    }

    pub fn target(&self) -> WriteBackTarget<'d> {
        WriteBackTarget::parse(self.options.text(Setting::Target))
    }
}

impl<'d> Image<'d> {
    pub(super) fn new(node: Node<'d>, entry: Entry<'d>, options: Options<'d>) -> Self {
        budget::retain(size_of::<Self>());
        Self { node, entry, reference: Reference::parse(entry.image.trim()), options }
    }

    pub fn alias(&self) -> &'d str {
        self.entry.alias.trim()
    }

    /// None for an unknown name, which Image Updater takes for `semver`.
    pub fn strategy(&self) -> Option<Strategy> {
        match self.options.text(Setting::Strategy) {
            "" => Some(Strategy::Semver),
            name => Strategy::parse(name),
        }
    }

    /// `allow-tags`, or its old name where that is empty.
    pub fn allow_tags(&self) -> &'d str {
        match self.options.text(Setting::AllowTags) {
            "" => self.options.text(Setting::TagMatch),
            filter => filter,
        }
    }

    /// Whether every version takes `force-update` to be on.
    pub fn is_forced(&self) -> bool {
        self.options.text(Setting::ForceUpdate) == "true"
    }

    /// A `platforms` annotation with no item, under a strategy that compares platforms. In 0.x no image matches it.
    pub fn empty_platforms(&self) -> Option<Node<'d>> {
        let value = self.options.get(Setting::Platforms)?;
        let is_compared = matches!(self.strategy(), Some(Strategy::NewestBuild | Strategy::Digest));
        (is_compared && value.node.as_str().is_some() && value.items().next().is_none()).then_some(value.node)
    }

    pub fn helm_settings(&self) -> impl Iterator<Item = SettingValue<'d>> {
        Setting::HELM.into_iter().filter_map(|setting| self.options.given(setting))
    }
}
