//! Where Image Updater writes a new image: the method, the branch and the target file.

use super::credentials::two_parts;
use crate::grammar::cut;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method<'t> {
    /// Into the Application itself.
    ArgoCd,
    /// A commit, with Argo CD's credentials for the repository.
    Git,
    /// A commit, with the credentials in a Secret. The namespace may be empty since 1.3.
    GitSecret { namespace: &'t str, name: &'t str },
}

impl<'t> Method<'t> {
    /// As 0.x reads it, which allows blanks before the first colon.
    pub fn parse(text: &'t str) -> Option<Self> {
        let text = text.trim();
        if text == "argocd" {
            return Some(Self::ArgoCd);
        }
        let (word, credentials) = cut(text, b':').unwrap_or((text, "repocreds"));
        if word.trim_end() != "git" {
            return None;
        }
        if credentials == "repocreds" {
            return Some(Self::Git);
        }
        let secret = credentials.strip_prefix("secret:").filter(|secret| !secret.is_empty())?;
        let (namespace, name) = if secret.contains('/') { two_parts(secret, '/')? } else { ("", secret) };
        Some(Self::GitSecret { namespace, name })
    }
}

/// `base[:target]`. An empty base means the source's revision; an empty target means the base.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Branch<'t> {
    pub base: &'t str,
    /// A Go template.
    pub target: &'t str,
}

impl<'t> Branch<'t> {
    /// None with two colons or more.
    pub fn parse(text: &'t str) -> Option<Self> {
        let text = text.trim();
        let (base, target) = cut(text, b':').unwrap_or((text, ""));
        (!target.contains(':')).then_some(Self { base, target })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WriteBackTarget<'t> {
    /// `.argocd-source-<application>.yaml` in the source's path.
    Default,
    /// The kustomization in a directory; empty for the source's path.
    Kustomization(&'t str),
    /// A Helm values file.
    HelmValues(&'t str),
    /// Any other text names a file, from the repository's root.
    File(&'t str),
}

impl<'t> WriteBackTarget<'t> {
    /// The words are known by prefix alone, and the character after them is skipped whatever it is.
    pub fn parse(text: &'t str) -> Self {
        let after_one = |rest: &'t str| rest.strip_prefix(|_| true);
        if let Some(rest) = text.strip_prefix("kustomization") {
            Self::Kustomization(after_one(rest).unwrap_or_default())
        } else if let Some(rest) = text.strip_prefix("helmvalues") {
            Self::HelmValues(after_one(rest).unwrap_or("values.yaml"))
        } else if text.is_empty() {
            Self::Default
        } else {
            Self::File(text)
        }
    }

    /// A plain YAML file, which 0.x writes in Argo CD's override format and 1.x may edit as Helm values.
    pub fn is_plain_yaml(self) -> bool {
        let Self::File(path) = self else { return false };
        (path.ends_with(".yaml") || path.ends_with(".yml")) && !file_name(path).starts_with(".argocd-source-")
    }
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// A target as a path from the repository's root. None if it climbs above that.
pub fn from_root(folder: &str, file: &str) -> Option<String> {
    let mut segments = Vec::new();
    for segment in if file.starts_with('/') { "" } else { folder }.split('/').chain(file.split('/')) {
        match segment {
            "" | "." => {}
            ".." => segments.truncate(segments.len().checked_sub(1)?),
            _ => segments.push(segment),
        }
    }
    Some(segments.join("/"))
}
