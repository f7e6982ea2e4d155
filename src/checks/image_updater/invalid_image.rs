use super::input::{UpdaterInput, replace_part};
use crate::checks::reference::{IMAGE_UPDATER, IMAGE_UPDATER_0};
use crate::checks::{Check, Findings, Visit};
use crate::finding::{Fix, Safety, Severity};
use crate::grammar::image::{Entry, Reference, ecr};
use crate::grammar::version_range::Range;
use crate::grammar::{all_bytes, arn, git_url};
use crate::model::Version;
use crate::model::image_updater::Image;

pub const CHECK: Check = Check {
    name: "image-updater/invalid-image",
    severity: Severity::Error,
    since: Version(0, 1),
    summary: "An entry of `image-list`, or an `imageName`, cannot name an image.",
    explanation: "\
Entries are `[alias=]image[:constraint]`, and only commas separate them. Every comma does, so a range is written
`>=1.2 <2`. All before the first `=` is the alias, so a range with `=` needs one. An image has no URL scheme and no
capital letter in its name. Image Updater skips such an entry with a line in its debug log.",
    references: &[
        IMAGE_UPDATER_0.source("pkg/argocd/argocd.go", "parseImageList"),
        IMAGE_UPDATER_0.source("registry-scanner/pkg/image/image.go", "NewFromIdentifier"),
        IMAGE_UPDATER.source("pkg/argocd/annotations.go", "getImagesFromAnnotations"),
    ],
    example: "
  metadata:
    annotations:
-     argocd-image-updater.argoproj.io/image-list: web=ghcr.io/acme/web:>=1.2, <2
+     argocd-image-updater.argoproj.io/image-list: web=ghcr.io/acme/web:>=1.2 <2",
    visits: &[Visit::Updater(None, check)],
};

fn check(input: &UpdaterInput<'_, '_>, findings: &mut Findings) {
    for image in input.config.groups.iter().flat_map(|group| input.images_of(group)) {
        let text = image.entry.text;
        if let Some((cause, help, fix)) = mistake(image, input.app.is_some()) {
            input.at_image(findings, image, format!("`{text}` {cause}")).help(help).fix(fix);
        } else if let Some(account) = ecr::account(image.reference.registry)
            && !arn::is_account(account)
        {
            let message = format!("`{account}` is not an AWS account ID, so this ECR registry does not exist");
            input.at_image(findings, image, message).severity(Severity::Warning).help("an account ID has 12 digits");
        }
    }
}

/// What is wrong, the help, and a fix.
fn mistake(image: &Image<'_>, is_in_list: bool) -> Option<(&'static str, &'static str, Option<Fix>)> {
    let (Entry { text, alias, .. }, reference) = (image.entry, image.reference);
    let spelt = image.entry.image.trim();
    let replace = |safety, part, new: &str| replace_part(safety, image.node, part, new);
    Some(if is_in_list && text.starts_with(['<', '>', '!', '~', '^']) && Range::parse(text).is_ok() {
        let cause = "is cut off from its version range by a comma, so the bound is lost";
        (
            cause,
            "join the parts of a range with a space",
            comma_before(image).and_then(|gap| replace(Safety::Safe, gap, " ")),
        )
    } else if is_in_list && alias.contains(':') && alias.ends_with(['<', '>', '!', ':']) {
        let name = Reference::parse(text).name.rsplit('/').next().unwrap_or_default();
        let cause = "is split at the `=` of its range, as if an alias stood before it, so it names no image";
        (
            cause,
            "put an alias in front: `<alias>=<image>:<range>`",
            replace(Safety::Unsafe, text, &format!("{name}={text}")),
        )
    } else if let Some((_, bare)) = git_url::scheme_and_address(spelt) {
        ("has a URL scheme, so it names no image", "leave out the scheme", replace(Safety::Safe, spelt, bare))
    } else if is_in_list && let Some(parts) = run_together(text) {
        let cause = "is read as one entry, so none of its images is updated";
        (cause, "put a comma between entries", replace(Safety::Safe, text, &parts.join(", ")))
    } else if reference.tag.starts_with(|c: char| c.is_ascii_digit()) && reference.tag.contains('/') {
        let cause = "is misread: next to a version range, a host with no dot is taken for the image's name";
        (cause, "write the range with wildcards only, such as `1.x`, or give the host a domain", None)
    } else if reference.is_name_valid {
        return None;
    } else if Reference::parse(&spelt.to_ascii_lowercase()).is_name_valid {
        let fix = replace(Safety::Unsafe, reference.name, &reference.name.to_ascii_lowercase());
        ("has capital letters in the image's name, which no registry allows", "write the name in lower case", fix)
    } else if is_in_list {
        (
            "is not an image, so it is skipped",
            "write `<alias>=<registry>/<name>:<constraint>`, with commas between entries",
            None,
        )
    } else {
        ("is not an image, so it is skipped", "write `<registry>/<name>:<constraint>`, with no alias", None)
    })
}

/// The comma before an entry, with the blanks around it.
fn comma_before<'d>(image: &Image<'d>) -> Option<&'d str> {
    let list = image.node.as_str()?;
    let before = list.get(..image.entry.text.as_ptr().addr().checked_sub(list.as_ptr().addr())?)?;
    before.get(before.trim_end().strip_suffix(',')?.trim_end().len()..)
}

/// The entries in a text that has blanks or semicolons where commas belong.
fn run_together(text: &str) -> Option<Vec<&str>> {
    let is_gap = |c: char| c.is_whitespace() || c == ';';
    if all_bytes(text, |byte| byte.is_ascii_graphic() & (byte != b';')) {
        return None;
    }
    let parts: Vec<&str> = text.split(is_gap).filter(|part| !matches!(*part, "" | "-")).collect();
    let is_entry = |part: &&str| {
        part.contains(['=', '/'])
            && Range::parse(part).is_err()
            && Reference::parse(Entry::parse(part).image).is_name_valid
    };
    (parts.len() > 1 && parts.iter().all(is_entry)).then_some(parts)
}
