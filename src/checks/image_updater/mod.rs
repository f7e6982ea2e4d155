//! Argo CD Image Updater: its annotations, its resource and its registries.

mod deprecated_option;
mod deprecated_strategy;
mod digest_without_tag;
mod ecr_token_expiry;
mod ecr_without_credentials;
mod filter_defeats_strategy;
mod foreign_secret;
mod ignored_constraint;
mod ignored_git_option;
mod image_not_running;
mod ineffective_write_back;
mod input;
mod invalid_allow_tags;
mod invalid_constraint;
mod invalid_credentials;
mod invalid_force_update;
mod invalid_git_branch;
mod invalid_helm_parameter;
mod invalid_ignore_tags;
mod invalid_image;
mod invalid_name_pattern;
mod invalid_platform;
mod invalid_registries;
mod invalid_write_back_method;
mod invalid_write_back_target;
mod marker_write;
mod misplaced_annotation;
mod misread_image;
mod missing_credentials;
mod missing_helm_parameter;
mod missing_image_list;
mod misspelt_prefix;
mod no_application_selected;
mod option_for_other_tool;
mod pinned_version;
mod refused_resource;
mod registry_list;
mod rendered;
mod reset_by_default;
mod reverted_write_back;
mod selected_twice;
mod shared_helm_parameter;
mod shared_kustomize_image;
mod stray_whitespace;
#[cfg(test)]
mod tests;
mod undeclared_alias;
mod unknown_option;
mod unknown_strategy;
mod unread_annotations;
mod unsupported_source;
mod unusable_login_script;
mod unusable_registry;
mod unwatched_namespace;
mod unwritable_source;
mod wrong_source;

use super::Check;

pub(super) use input::{UpdaterInput, is_read_alike, known_versions};

pub const CHECKS: &[Check] = &[
    deprecated_option::CHECK,
    deprecated_strategy::CHECK,
    digest_without_tag::CHECK,
    ecr_token_expiry::CHECK,
    ecr_without_credentials::CHECK,
    filter_defeats_strategy::CHECK,
    foreign_secret::CHECK,
    ignored_constraint::CHECK,
    ignored_git_option::CHECK,
    image_not_running::CHECK,
    ineffective_write_back::CHECK,
    invalid_allow_tags::CHECK,
    invalid_constraint::CHECK,
    invalid_credentials::CHECK,
    invalid_force_update::CHECK,
    invalid_git_branch::CHECK,
    invalid_helm_parameter::CHECK,
    invalid_ignore_tags::CHECK,
    invalid_image::CHECK,
    invalid_name_pattern::CHECK,
    invalid_platform::CHECK,
    invalid_registries::CHECK,
    invalid_write_back_method::CHECK,
    invalid_write_back_target::CHECK,
    misplaced_annotation::CHECK,
    misread_image::CHECK,
    missing_credentials::CHECK,
    missing_helm_parameter::CHECK,
    missing_image_list::CHECK,
    misspelt_prefix::CHECK,
    no_application_selected::CHECK,
    option_for_other_tool::CHECK,
    pinned_version::CHECK,
    reset_by_default::CHECK,
    reverted_write_back::CHECK,
    selected_twice::CHECK,
    shared_helm_parameter::CHECK,
    stray_whitespace::CHECK,
    undeclared_alias::CHECK,
    unknown_option::CHECK,
    unknown_strategy::CHECK,
    unread_annotations::CHECK,
    unsupported_source::CHECK,
    unusable_login_script::CHECK,
    unusable_registry::CHECK,
    unwatched_namespace::CHECK,
    unwritable_source::CHECK,
    wrong_source::CHECK,
    shared_kustomize_image::CHECK,
    refused_resource::CHECK,
];
