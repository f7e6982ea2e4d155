//! The form in which Argo CD compares repository URLs, and the patterns of `sourceRepos` too.

use rustc_hash::FxHashSet;

use super::go_url;
use crate::budget;

/// What stands before and after the first `://`. A search for a string would take longer to set up than this takes.
pub fn scheme_and_address(url: &str) -> Option<(&str, &str)> {
    let mut colons = memchr::memchr_iter(b':', url.as_bytes());
    colons.find_map(|at| url.get(..at).zip(url.get(at..)?.strip_prefix("://")))
}

/// `git.NormalizeGitURL`. What Go cannot parse as a URL becomes empty.
pub fn normalize(url: &str) -> String {
    budget::spend_on_parse(url);
    let mut url = url.trim().to_lowercase();
    if is_scp_style(&url) {
        url = format!("ssh://{}", url.replacen(':', "/", 1));
    }
    let url = url.strip_suffix(".git").unwrap_or(&url);
    let printed = go_url::parse(url).map(|url| url.to_string()).unwrap_or_default();
    printed.strip_prefix("ssh://").map(str::to_owned).unwrap_or(printed)
}

/// The ways in which people write this one repository, its [`normalize`]d form first. Empty if it is no URL.
pub fn spellings(url: &str) -> Vec<String> {
    let (written, mut normal) = (url.trim(), normalize(url));
    let lower = written.to_lowercase();
    let is_registry = lower.starts_with("oci://") || is_bare_registry(&lower);
    if normal.is_empty() && is_registry {
        // Go cannot parse `10.0.0.1:5000/charts`, but Helm pulls from it.
        normal.clone_from(&lower);
    }
    if normal.is_empty() {
        return Vec::new();
    }
    let is_ssh = is_scp_style(&lower) || lower.starts_with("ssh://");
    let with_capitals = match written.strip_prefix("ssh://") {
        Some(rest) => rest.to_owned(),
        None if is_scp_style(written) => written.replacen(':', "/", 1),
        None => written.to_owned(),
    };
    let mut spellings = vec![normal.clone()];
    let anonymous = [without_user(&normal), without_user(&with_capitals)];
    for address in [normal, with_capitals].into_iter().chain(anonymous.into_iter().flatten()) {
        let bare = address.trim_end_matches('/');
        let bare = bare.strip_suffix(".git").unwrap_or(bare);
        let mut forms = vec![bare.to_owned()];
        if is_registry {
            forms.push(bare.strip_prefix("oci://").map_or_else(|| format!("oci://{bare}"), str::to_owned));
        } else if is_ssh {
            forms.push(format!("ssh://{bare}"));
            // With a second colon, a `*` in a pattern's host could reach into the path.
            forms.extend((!bare.contains(':')).then(|| bare.replacen('/', ":", 1)));
        }
        let has_path = bare.split_once("://").map_or(bare, |(_, rest)| rest).contains('/');
        for form in forms {
            if has_path && !is_registry {
                spellings.push(format!("{form}.git"));
            }
            spellings.push(format!("{form}/"));
            spellings.push(form);
        }
    }
    let mut seen = FxHashSet::default();
    spellings.retain(|spelling| seen.insert(spelling.clone()));
    spellings
}

/// An HTTP URL without the user that Azure DevOps and Bitbucket put in the URLs that they offer for cloning.
fn without_user(url: &str) -> Option<String> {
    let (scheme, rest) = url.split_once("://")?;
    let (user, address) = rest.split_once('@')?;
    let is_plain = user.chars().all(|character| character.is_ascii_alphanumeric() || "-._".contains(character));
    (matches!(scheme, "http" | "https") && is_plain && !address.contains('@')).then(|| format!("{scheme}://{address}"))
}

/// `host[:port][/path]`, as a Helm repository in an OCI registry is written.
fn is_bare_registry(url: &str) -> bool {
    let authority = url.split('/').next().unwrap_or_default();
    let (host, port) = authority.split_once(':').unwrap_or((authority, "0"));
    port.parse::<u16>().is_ok()
        && !host.is_empty()
        && host.chars().all(|character| character.is_ascii_alphanumeric() || "-.".contains(character))
}

/// `user@host:path`, with no scheme.
pub fn is_scp_style(url: &str) -> bool {
    url.rsplit_once('@').is_some_and(|(user, rest)| !user.contains(['/', ':']) && !rest.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_repository_meet() {
        let vectors = [
            (" HTTPS://GitHub.com/Org/Repo.git\n", "https://github.com/org/repo"),
            ("git@github.com:org/repo.git", "git@github.com/org/repo"),
            ("ssh://git@github.com/org/repo", "git@github.com/org/repo"),
            ("ssh://git@host:2222/org/repo.git", "git@host:2222/org/repo"),
            ("https://dev.azure.com/o/My Proj/_git/r", "https://dev.azure.com/o/my%20proj/_git/r"),
            ("https://dev.azure.com/o/My%20Proj/_git/r", "https://dev.azure.com/o/my%20proj/_git/r"),
            ("https://dev.azure.com/o/My Proj/_git/*", "https://dev.azure.com/o/my%20proj/_git/%2A"),
            ("https://github.com/org/{a,b}", "https://github.com/org/%7Ba,b%7D"),
        ];
        for (url, normal) in vectors {
            assert_eq!(normalize(url), normal);
        }
    }

    #[test]
    fn a_repository_has_the_spellings_that_people_write() {
        for (url, spelling) in [
            ("https://GitHub.com/Acme/Shop.git/", "https://github.com/acme/shop"),
            ("https://github.com/Acme/Shop", "https://github.com/Acme/Shop.git"),
            ("https://charts.example.com/", "https://charts.example.com"),
            ("https://charts.example.com", "https://charts.example.com/"),
            ("https://acme@dev.azure.com/acme/Shop/_git/web", "https://dev.azure.com/acme/Shop/_git/web"),
            ("ssh://git@github.com/acme/shop", "git@github.com:acme/shop.git"),
            ("git@github.com:Acme/Shop.git", "ssh://git@github.com/acme/shop"),
            ("git@github.com:Acme/Shop.git", "git@github.com:Acme/Shop"),
            ("oci://ghcr.io/acme/shop", "ghcr.io/acme/shop"),
            ("registry.local:5000/charts", "oci://registry.local:5000/charts"),
        ] {
            assert_eq!(spellings(url).first(), Some(&normalize(url)));
            assert!(spellings(url).contains(&spelling.to_owned()), "{spelling} in {:?}", spellings(url));
        }
        assert!(spellings("10.0.0.1:5000/charts").contains(&"oci://10.0.0.1:5000/charts".to_owned()));
        for url in ["https://example.org/a@example.com/b", "https://example.org#@example.com/b"] {
            assert!(spellings(url).iter().all(|text| text.starts_with("https://example.org")), "{url}");
        }
        assert!(spellings("https://a b/").is_empty());
        assert!(spellings("git@example.org:a.example.com:b").iter().all(|text| text.contains("example.org/")));
    }

    #[test]
    fn some_stay_as_they_are() {
        for url in [
            "https://github.com/org/repo.git/",
            "ghcr.io/org/charts",
            "oci://ghcr.io/org/chart",
            "registry.local:5000/charts",
            "*",
            "**",
            "https://github.com/org/app-[ab]",
            "https://github.com/org/a?",
        ] {
            assert_eq!(normalize(url), url);
        }
    }

    #[test]
    fn what_go_cannot_parse_becomes_empty() {
        for url in [
            "10.0.0.1:5000/charts",
            "*://github.com/org/*",
            "https://host:*/x",
            "https://{a,b}.com/x",
            "ssh://git@github.com:org/repo.git",
        ] {
            assert_eq!(normalize(url), "", "{url}");
        }
    }
}
