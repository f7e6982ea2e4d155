//! What a check of Image Updater's settings is handed, whether annotations or a resource hold them.

use crate::checks::{CheckInput, Findings};
use crate::document::Lookup;
use crate::document::Node;
use crate::finding::{Certainty, Doubt, Finding, Fix, Safety};
use crate::grammar::placeholder::has_template;
use crate::model::equality::is_blank;
use crate::model::image_updater::{
    DeclaredSetting, Image, Installations, Selector, Setting, UpdateGroup, UpdaterConfig,
};
use crate::model::{Application, Context, Kind, Stage, Version};

/// The versions in use that read annotations, at each step where a rule changed.
const READ_ANNOTATIONS: [Version; 5] = [Version(0, 13), Version(0, 16), Version(0, 18), Version(1, 1), Version(1, 3)];
const READ_RESOURCES: [Version; 4] = [Version(1, 0), Version(1, 1), Version(1, 2), Version(1, 3)];

/// A fix holds the whole new value, so one for each item of a longer list would be quadratic.
pub const MAX_FIXED_LIST_BYTES: usize = 4 << 10;

/// How many names of the user's own are searched for a "did you mean".
pub const MAX_SUGGESTED_AMONG: usize = 16;

pub struct UpdaterInput<'s, 'a> {
    pub base: &'s CheckInput<'a>,
    pub config: &'s UpdaterConfig<'a>,
    /// The annotated Application. None for a resource.
    pub app: Option<&'s Application<'a>>,
}

impl<'a> std::ops::Deref for UpdaterInput<'_, 'a> {
    type Target = CheckInput<'a>;

    fn deref(&self) -> &CheckInput<'a> {
        self.base
    }
}

/// The version that is stated, or else those that are detected.
pub fn known_versions(context: &Context) -> &[Version] {
    match &context.settings.image_updater_version {
        Some(stated) => std::slice::from_ref(stated),
        None => &context.index::<Installations>().versions,
    }
}

/// The certainty of a finding that holds only in the versions for which `fails` is true. It is proven if the version is
/// stated or all of `in_use` fail, likely if the version is detected, and else unknown. None if a known version works.
fn certainty_among(context: &Context, in_use: &[Version], fails: impl Fn(Version) -> bool) -> Option<Certainty> {
    let known = known_versions(context);
    if !known.iter().all(|&version| fails(version)) {
        return None;
    }
    if in_use.iter().all(|&version| fails(version)) {
        return Some(Certainty::Proven);
    }
    if !known.is_empty() {
        return Some(certainty_of_known_version(context));
    }
    // Only 1.x has the resource.
    let has_resource = context.all(Kind::ImageUpdater).next().is_some();
    let mut possible = in_use.iter().copied().filter(|&version| !has_resource || version >= Version(1, 0));
    if possible.clone().all(&fails) {
        Some(Certainty::Likely(Doubt::Version))
    } else {
        possible.any(&fails).then_some(Certainty::Unknown(Doubt::Version))
    }
}

/// For a finding that rests on [`known_versions`]. A detected installation may not be the one that reads the object.
pub fn certainty_of_known_version(context: &Context) -> Certainty {
    Certainty::proven_if(context.settings.image_updater_version.is_some(), Doubt::Version)
}

/// [`certainty_among`] for registries.conf, which every version reads.
pub fn registries_fail_in(context: &Context, fails: impl Fn(Version) -> bool) -> Option<Certainty> {
    certainty_among(context, &READ_ANNOTATIONS, fails)
}

/// [`certainty_among`] the versions that have the resource.
pub fn resource_fails_in(context: &Context, fails: impl Fn(Version) -> bool) -> Option<Certainty> {
    certainty_among(context, &READ_RESOURCES, fails)
}

/// Whether every version gives this image the settings in its `options`.
pub fn is_read_alike(image: &Image<'_>) -> bool {
    // 0.x trims neither an alias nor a strategy, and 1.x finds no key for an alias with a `/`.
    let alias = image.entry.alias;
    let strategy = image.options.get(Setting::Strategy);
    if alias != alias.trim() || strategy.is_some_and(|value| value.node.as_str().is_some_and(|text| text != value.text))
    {
        return false;
    }
    if image.node.key() != "imageName" {
        return !alias.contains('/') || image.options.values().all(|value| !value.node.key().contains('_'));
    }
    // In a resource, the CRD's default fills a block that leaves a setting out, and hides the inherited one.
    let levels = || image.node.ancestors().skip(1);
    [Setting::Strategy, Setting::Method].into_iter().all(|setting| {
        let block = levels().find_map(|level| level.field(setting.field().next()?));
        image.options.get(setting).is_none_or(|value| value.node.parent().map(Node::id) == block.map(Node::id))
    })
}

/// Replaces `part`, which is a slice of the string in `node`.
pub fn replace_part(safety: Safety, node: Node<'_>, part: &str, new: &str) -> Option<Fix> {
    let whole = node.as_str().filter(|whole| whole.len() <= MAX_FIXED_LIST_BYTES)?;
    let start = part.as_ptr().addr().checked_sub(whole.as_ptr().addr())?;
    let mut fix = Fix::replace(safety, node, &[whole.get(..start)?, new, whole.get(start + part.len()..)?].concat());
    fix.description = format!("write `{new}`");
    Some(fix)
}

impl<'s, 'a> UpdaterInput<'s, 'a> {
    /// [`certainty_among`] the versions that read these settings.
    pub fn fails_in(&self, fails: impl Fn(Version) -> bool) -> Option<Certainty> {
        certainty_among(self.context, if self.app.is_some() { &READ_ANNOTATIONS } else { &READ_RESOURCES }, fails)
    }

    /// Like [`Self::fails_in`], for a mistake that gets a warning even in the versions that tolerate it.
    pub fn proven_in(&self, fails: impl Fn(Version) -> bool) -> Certainty {
        Certainty::proven_if(self.fails_in(fails) == Some(Certainty::Proven), Doubt::Version)
    }

    pub fn values(&self, setting: Setting) -> impl Iterator<Item = &'s DeclaredSetting<'a>> + use<'s, 'a> {
        self.config.declared.iter().filter(move |declared| declared.setting == setting)
    }

    /// The items of a setting that is a list. A placeholder may hold commas, so a string with one is not split.
    pub fn items(&self, setting: Setting) -> impl Iterator<Item = (Node<'a>, &'a str)> {
        let values = self.values(setting).filter(|declared| !self.is_pending(declared.value.text));
        values.flat_map(|declared| declared.value.items())
    }

    /// A finding about a setting's value.
    pub fn at<'r>(
        &self,
        findings: &'r mut Findings,
        declared: &DeclaredSetting<'_>,
        message: String,
    ) -> &'r mut Finding {
        findings.at(declared.value.node, message).certainty(self.certainty_of(declared.value.text))
    }

    /// The images of a group. A template may hold commas, so an `image-list` with one gives none.
    pub fn images_of(&self, group: &'s UpdateGroup<'a>) -> std::slice::Iter<'s, Image<'a>> {
        let is_templated = group.node.as_str().is_some_and(|list| self.is_pending(list) && has_template(list));
        if is_templated { [].iter() } else { group.images.iter() }
    }

    /// The images whose name is valid and whose settings are all known.
    pub fn images(&self) -> impl Iterator<Item = &'s Image<'a>> {
        // An empty strategy hides the shared one in 0.x, and not in 1.x.
        let is_clear = |image: &Image<'_>| image.options.get(Setting::Strategy).is_none_or(|own| !own.text.is_empty());
        let images = self.groups().flat_map(|group| self.images_of(group));
        images.filter(move |image| image.reference.is_name_valid && is_clear(image))
    }

    pub fn at_image<'r>(&self, findings: &'r mut Findings, image: &Image<'_>, message: String) -> &'r mut Finding {
        findings
            .at_part(image.node, image.entry.text, message)
            .certainty(Certainty::proven_if(is_read_alike(image), Doubt::Version))
            .certainty(self.certainty_of(image.entry.text))
    }

    /// The groups. There are none if a setting that is absent here may be added elsewhere.
    pub fn groups(&self) -> impl Iterator<Item = &'s UpdateGroup<'a>> + use<'s, 'a> {
        if self.is_partial() { [].iter() } else { self.config.groups.iter() }
    }

    /// Whether more annotations may be added: by a fragment's base, another template, `templatePatch` or a templated key.
    pub fn is_partial(&self) -> bool {
        let Some(&app) = self.app else { return false };
        if self.is_final() {
            return false;
        }
        let overrides = |other: &Application<'_>| {
            let sets = |key| other.spec.field(key).is_some_and(|own| !is_blank(own));
            other.is_override()
                && (sets("source") || sets("sources") || UpdaterConfig::of_annotations(*other).is_some())
        };
        app.is_override()
            || self.stage == Stage::Fragment
            || (app.is_template() && app.object.spec().text("templatePatch").contains("image-updater"))
            || (app.is_template() && Application::all_in(app.object).iter().any(overrides))
            || self.config.declared.iter().any(|declared| self.is_pending(declared.alias))
            || self.config.unknown.iter().any(|node| self.is_pending(node.key()))
    }

    /// What `find` gives for the group's Application. For a resource, it must give something for every selected
    /// Application whose name is `namePattern`.
    pub fn in_application<T>(&self, group: &UpdateGroup<'a>, find: impl Fn(Application<'a>) -> Option<T>) -> Option<T> {
        if let Some(&app) = self.app {
            return find(app);
        }
        let selector = Selector { resource: self.object, node: group.node };
        let named = self.context.named(Kind::Application, group.node.text("namePattern"));
        let selected = named.filter(|app| selector.looks_in(app.namespace()) && selector.matches(app.metadata));
        selected.filter_map(Application::of).map(find).reduce(|first, other| other.and(first))?
    }

    /// A finding about a whole group and its Application, which for a resource is another object.
    pub fn at_group<'r>(
        &self,
        findings: &'r mut Findings,
        group: &UpdateGroup<'_>,
        message: String,
    ) -> &'r mut Finding {
        match group.node.get("namePattern") {
            Some(pattern) => findings.at(pattern, message).likely(Doubt::Context),
            None => findings.at_place(group.node.place(), message),
        }
    }

    /// Like [`Self::at_group`], but at the annotation for `setting` if there is one.
    pub fn at_setting<'r>(
        &self,
        findings: &'r mut Findings,
        group: &UpdateGroup<'_>,
        setting: Setting,
        message: String,
    ) -> &'r mut Finding {
        match (self.app, group.options.get(setting)) {
            (Some(_), Some(value)) => findings.at(value.node, message),
            _ => self.at_group(findings, group, message),
        }
    }
}
