//! The annotations that 0.x reads, and that 1.1 and later read on request.

use std::borrow::Cow;

use super::config::{DeclaredSetting, Image, UpdateGroup, UpdaterConfig};
use super::setting::{Options, Setting, SettingValue};
use crate::document::Lookup;
use crate::grammar::image::{Entry, Reference, entries};
use crate::model::Application;

pub const PREFIX: &str = "argocd-image-updater.argoproj.io/";

const USUAL_SETTINGS: usize = 16;

/// What the part of a key after the prefix names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key<'t> {
    ImageList,
    /// The alias is empty for a setting of the whole Application.
    Setting {
        alias: &'t str,
        setting: Setting,
    },
}

impl<'t> Key<'t> {
    /// An alias may hold dots, so a key is split by its known ending.
    pub fn parse(name: &'t str) -> Option<Self> {
        if name == "image-list" {
            return Some(Self::ImageList);
        }
        let ends_alike = |setting: &Setting| setting.name().as_bytes().last() == name.as_bytes().last();
        Setting::all().filter(ends_alike).find_map(|setting| match name.strip_suffix(setting.name())? {
            "" => setting.is_shared().then_some(Self::Setting { alias: "", setting }),
            before => {
                let alias = before.strip_suffix('.').filter(|alias| !alias.is_empty() && setting.is_per_image())?;
                Some(Self::Setting { alias, setting })
            }
        })
    }
}

/// An alias as keys spell it.
pub fn key_alias(alias: &str) -> Cow<'_, str> {
    if alias.contains('/') { alias.replace('/', "_").into() } else { alias.into() }
}

impl<'d> UpdaterConfig<'d> {
    /// None if no annotation has the prefix.
    pub fn of_annotations(app: Application<'d>) -> Option<Self> {
        let (mut config, mut list, mut shared) = (Self::default(), None, Options::default());
        for (name, node) in app.annotations.entries().under(PREFIX).filter(|(_, node)| !node.is_null()) {
            match Key::parse(name) {
                Some(Key::ImageList) => list = Some(node),
                Some(Key::Setting { alias, setting }) => {
                    let value = SettingValue::new(node);
                    config.declared.reserve(USUAL_SETTINGS.saturating_sub(config.declared.len()));
                    config.declared.push(DeclaredSetting { setting, value, alias, is_read: alias.is_empty() });
                    if alias.is_empty() {
                        shared.set(setting, value);
                    }
                }
                None => config.unknown.push(node),
            }
        }
        let Some(list) = list else {
            return (!config.declared.is_empty() || !config.unknown.is_empty()).then_some(config);
        };
        config.declared.sort_by_key(|declared| declared.alias);

        let mut images = Vec::new();
        for entry in entries(list.as_str().unwrap_or_default()) {
            let image = images.push_mut(Image::new(list, entry, shared));
            add_own_options(entry, &mut image.options, &mut config.declared);
        }
        config.groups = vec![UpdateGroup { node: list, images, options: shared }];
        Some(config)
    }
}

/// Overrides the shared settings with an entry's own, and marks them as read. `declared` is sorted by alias.
fn add_own_options<'d>(entry: Entry<'d>, options: &mut Options<'d>, declared: &mut [DeclaredSetting<'d>]) {
    let own_alias = entry.alias.trim();
    let has_alias = !own_alias.is_empty();
    // With no alias, 0.x looks for the Helm parameters of a values file under the image's name.
    let alias = key_alias(if has_alias { own_alias } else { Reference::parse(entry.image).name });
    let first = declared.partition_point(|own| own.alias < &*alias);
    for own in declared.get_mut(first..).unwrap_or_default().iter_mut().take_while(|own| own.alias == alias) {
        if has_alias || Setting::HELM.contains(&own.setting) {
            own.is_read = true;
            options.set(own.setting, own.value);
        }
    }
}
