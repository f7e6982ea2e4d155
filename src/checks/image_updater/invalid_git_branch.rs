use super::input::UpdaterInput;
use crate::checks::reference::IMAGE_UPDATER;
use crate::checks::{Check, Findings, Visit};
use crate::document::Lookup;
use crate::finding::{Certainty, Doubt, Severity};
use crate::grammar::image::write_back::Branch;
use crate::grammar::placeholder::has_template;
use crate::model::image_updater::{DeclaredSetting, Setting};
use crate::model::{Kind, Stage, Version};
use crate::template::{self, ErrorKind, Functions, List, Map, MissingKey, Template, Value};

pub const CHECK: Check = Check {
    name: "image-updater/invalid-git-branch",
    severity: Severity::Error,
    since: Version(0, 1),
    summary: "The Git branch is not `base[:target]`.",
    explanation: "\
The value is the branch to start from and, after one colon, the branch to push to. With a second colon nothing is
written, and 0.x logs nothing. Only the target is a template, with `.SHA256` and `.Images`; 1.2 adds `.AppName` and
`.AppNamespace`, and 1.3 `.TargetKey`. `.Name`, `.Alias`, `.OldTag` and `.NewTag` exist only inside `range .Images`.
The template has Go's own functions, and none of Sprig's. With `pullRequest` there is no target.",
    references: &[
        IMAGE_UPDATER.source("pkg/argocd/update.go", "parseGitConfig"),
        IMAGE_UPDATER.source("pkg/argocd/git.go", "TemplateBranchName"),
        IMAGE_UPDATER.source("pkg/argocd/argocd.go", "newWBCFromSettings"),
    ],
    example: "
  metadata:
    annotations:
      argocd-image-updater.argoproj.io/image-list: web=ghcr.io/acme/web
      argocd-image-updater.argoproj.io/write-back-method: git
-     argocd-image-updater.argoproj.io/git-branch: main:bump:web
+     argocd-image-updater.argoproj.io/git-branch: main:bump-{{.SHA256}}",
    visits: &[Visit::Updater(Some(Setting::Branch), check)],
};

const FIELDS: [&str; 4] = ["SHA256", "AppName", "AppNamespace", "TargetKey"];
const IMAGE_FIELDS: [&str; 4] = ["Name", "Alias", "OldTag", "NewTag"];

const FIELDS_HELP: &str = "every version has `.SHA256`, and `.Images` with `.Name`, `.Alias`, `.OldTag` and `.NewTag`";

fn check(input: &UpdaterInput<'_, '_>, findings: &mut Findings) {
    for declared in input.values(Setting::Branch) {
        let text = declared.value.text;
        let message = |cause: &str| format!("`{text}` {cause}, so nothing is committed");
        let Some(Branch { base, target }) = Branch::parse(text) else {
            input
                .at(findings, declared, message("has more than one colon"))
                .help("write `<base>` or `<base>:<target>`");
            continue;
        };
        if text.contains(':') && declared.value.node.parent().field("pullRequest").is_some() {
            // Before 1.2 the API server drops `pullRequest`, and the branch works. Admission sees the object after that.
            let certainty = input.fails_in(|version| version >= Version(1, 2));
            let is_proven = certainty.is_some_and(|own| own == Certainty::Proven || input.stage == Stage::Cluster);
            input
                .at(findings, declared, message("has a colon beside `pullRequest`"))
                .certainty(Certainty::proven_if(is_proven, Doubt::Version))
                .help("name only the base branch");
        } else if has_template(base) {
            input
                .at(findings, declared, message("has a template in its base branch"))
                .severity(Severity::Warning)
                .help("only the target after a `:` is rendered");
        } else if base.starts_with("refs/") || base.starts_with("origin/") {
            input
                .at(findings, declared, message("is not the plain name of a branch"))
                .severity(Severity::Warning)
                .help("leave out `refs/heads/` and `origin/`");
        } else if has_template(target) {
            check_template(input, declared, target, findings);
        }
    }
}

fn check_template(input: &UpdaterInput<'_, '_>, declared: &DeclaredSetting<'_>, target: &str, findings: &mut Findings) {
    let message = |cause: &str| format!("`{}` {cause}, so nothing is committed", declared.value.text);
    let parsed = Template::parse(target, Functions::Go);
    let mut fields = parsed.iter().flat_map(Template::all_operands).flat_map(|operand| &operand.fields);
    if let Some((field, certainty)) = fields.find_map(|field| Some((field, lacks_field(input, field)?))) {
        input
            .at(findings, declared, message(&format!("reads the unknown field `.{field}`")))
            .severity(Severity::Warning)
            .certainty(certainty)
            .help(FIELDS_HELP);
        return;
    }
    drop(fields);
    // A struct has no missing keys, only errors.
    let Err(error) = parsed.and_then(|template| template.render(&sample_data(), MissingKey::Error)) else { return };
    let (cause, help) = match &error.kind {
        ErrorKind::UnknownFunction(name) => (
            format!("calls `{name}`, which Image Updater lacks"),
            "it has only Go's own functions; `printf \"%.7s\" .SHA256` shortens a value",
        ),
        ErrorKind::MissingKey(field) if IMAGE_FIELDS.contains(&field.as_str()) => (
            format!("reads `.{field}` outside `range .Images`"),
            "only an item of `.Images` has it, as in `{{range .Images}}{{.NewTag}}{{end}}`",
        ),
        ErrorKind::MissingKey(field) => {
            (format!("reads `.{field}` from an image"), "inside `range`, start from `$`, as in `$.SHA256`")
        }
        ErrorKind::Syntax(cause) | ErrorKind::Failed(cause) => {
            (format!("is no working template ({cause})"), FIELDS_HELP)
        }
    };
    let finding = input.at(findings, declared, message(&cause)).severity(Severity::Warning).help(help);
    finding.holds_despite_placeholder = input.object.kind != Kind::ApplicationSet && is_for_updater(target, &error);
}

/// Whether the failing action names a field that no other tool which renders the file would have.
fn is_for_updater(target: &str, error: &template::Error) -> bool {
    let inside = target.get(error.action.start + 2..error.action.end).unwrap_or_default();
    let mut words = inside.split(|character: char| !character.is_alphanumeric() && character != '.');
    !has_template(inside)
        && words.any(|word| [".SHA256", ".Images", ".OldTag", ".NewTag"].iter().any(|own| word.starts_with(own)))
}

/// What the newest version gives. The strings are as long as `.SHA256`, and the list is long enough for any sensible
/// `index`.
fn sample_data() -> Value {
    let text = Value::from("0".repeat(64));
    let image: Map = IMAGE_FIELDS.into_iter().map(|field| (field, text.clone())).collect();
    let images: List = std::iter::repeat_n(image.into(), 16).collect();
    FIELDS.into_iter().map(|field| (field, text.clone())).chain([("Images", images.into())]).collect::<Map>().into()
}

/// How certain it is that the template's data lacks this field. None if it has it.
fn lacks_field(input: &UpdaterInput<'_, '_>, field: &str) -> Option<Certainty> {
    match field {
        "SHA256" | "Images" | "Name" | "Alias" | "OldTag" | "NewTag" => None,
        "AppName" | "AppNamespace" => input.fails_in(|version| version < Version(1, 2)),
        "TargetKey" => input.fails_in(|version| version < Version(1, 3)),
        _ => Some(Certainty::Proven),
    }
}
