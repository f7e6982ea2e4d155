use crate::checks::reference::{APIMACHINERY, HELM, SIGS_YAML};
use crate::checks::{AppInput, Check, CheckInput, Findings, Visit};
use crate::document::{Lookup, Node, Type};
use crate::finding::{Fix, Reader, Safety, Severity};
use crate::grammar::arn;
use crate::model::{Kind, Source, Version};

pub const CHECK: Check = Check {
    name: "yaml/retyped-value",
    severity: Severity::Error,
    since: Version(0, 1),
    summary: "YAML reads a value that is meant as text as a number or a boolean.",
    explanation: "\
Without quotes, `1.10` is the number 1.1, `012345670123` is octal, the commit `1234e12` is a power of ten, and `on` and
`no` are booleans. The API server refuses a number or a boolean as a name, a namespace, a label or an
annotation, and in the data of a ConfigMap or a Secret: that is an error.

Helm takes any type, and a template prints a number of seven digits or more as `1.234567e+06`. In Helm values this is a
warning, for a tag, version, revision, commit or account that would not reach the chart as it was written.",
    references: &[
        SIGS_YAML.source("goyaml.v2/resolve.go", "resolve"),
        APIMACHINERY.source("pkg/apis/meta/v1/types.go", "ObjectMeta"),
        HELM.source("pkg/chart/v2/loader/load.go", "LoadValues"),
    ],
    example: r#"
  spec:
    source:
      helm:
        values: |
          image:
-           tag: 1.10
+           tag: "1.10""#,
    visits: &[
        Visit::AnyObject(in_object),
        Visit::Application(in_template),
        Visit::Object(&[Kind::ConfigMap, Kind::Secret], in_data),
        Visit::Source(in_values),
    ],
};

/// How the keys of identifiers end. Under other keys, `1.0` and `0644` are numbers on purpose.
const IDENTIFIERS: [&str; 8] = ["tag", "version", "revision", "commit", "sha", "account", "accountid", "account_id"];

/// From this size on, Go's templates print a number with an exponent.
const PRINTED_WITH_EXPONENT: f64 = 1e6;

fn in_object(input: &CheckInput<'_>, findings: &mut Findings) {
    in_metadata(input.object.metadata, findings);
}

fn in_template(input: &AppInput<'_>, findings: &mut Findings) {
    // A `templatePatch` has no parent. It is a string to the API server, and is parsed only after rendering.
    if input.app.is_template() && input.app.node.parent().is_some() {
        in_metadata(input.app.metadata, findings);
    }
}

/// Where there is no spelling to restore, as in JSON, `fields/wrong-type` reports the type.
fn in_metadata(metadata: Option<Node<'_>>, findings: &mut Findings) {
    if metadata.and_then(Node::written).is_none() {
        return;
    }
    let names = ["name", "namespace"].into_iter().filter_map(|key| metadata.field(key));
    let entries = ["labels", "annotations"].into_iter().flat_map(|key| metadata.get(key).entries());
    for value in names.chain(entries.map(|(_, value)| value)).filter(|value| !value.is_null()) {
        let Some(spelling) = value.spelling() else { continue };
        let found = value.kind().described();
        let message = format!("`{spelling}` is read as {found} where only text may stand, so the object is refused");
        let finding = findings
            .at(value, message)
            .read_by(Reader::Yaml)
            .with_value(spelling)
            .help(format!("write `\"{spelling}\"`"));
        finding.is_mended_by_build = finding.place.pointer.starts_with("/metadata/annotations/");
        finding.fix(quoted(value));
    }
}

fn in_data(input: &CheckInput<'_>, findings: &mut Findings) {
    let (object, is_secret) = (input.object, input.object.kind == Kind::Secret);
    for (key, value) in object.node.get(if is_secret { "stringData" } else { "data" }).entries() {
        if matches!(value.kind(), Type::Bool | Type::Int | Type::Float) {
            let (found, kind) = (value.kind().described(), object.kind_name());
            findings
                .at(value, format!("`{key}` is read as {found}, so the API server refuses this {kind}"))
                .read_by(Reader::Yaml)
                .with_value(key)
                .help("put the value in quotes")
                .fix(quoted(value));
        }
    }
}

fn in_values(_: &AppInput<'_>, source: Source<'_>, findings: &mut Findings) {
    let helm = source.helm();
    // A request holds JSON, in which the spelling of a number in `valuesObject` is lost.
    let object = helm.field("valuesObject").filter(|values| values.written().is_some());
    let text = helm.get("values").and_then(Node::embedded).and_then(Result::ok);
    object.into_iter().chain(text).for_each(|values| check(values, findings));
}

fn check(node: Node<'_>, findings: &mut Findings) {
    node.items().chain(node.values()).for_each(|child| check(child, findings));
    let (Some(number), Some(spelling)) = (node.as_f64(), node.spelling()) else { return };
    let key = node.key().as_bytes();
    let ends_in =
        |word: &&str| key.rchunks(word.len()).next().is_some_and(|end| end.eq_ignore_ascii_case(word.as_bytes()));
    let is_padded_account = spelling.starts_with('0') && arn::is_account(spelling);
    if !(is_padded_account || IDENTIFIERS.iter().any(ends_in)) {
        return;
    }
    let message = if node.to_string() != spelling {
        format!("`{spelling}` is read as the number {node}, and the chart gets that")
    } else if number.abs() >= PRINTED_WITH_EXPONENT {
        let printed = format!("{number:e}");
        let (digits, exponent) = printed.split_once('e').unwrap_or_default();
        format!("`{spelling}` is read as a number, which a Helm template prints as `{digits}e+{exponent:0>2}`")
    } else {
        return;
    };
    findings
        .at(node, message)
        .read_by(Reader::Yaml)
        .with_value(spelling)
        .help(format!("write `\"{spelling}\"`"))
        .severity(Severity::Warning)
        .fix(quoted(node));
}

fn quoted(value: Node<'_>) -> Option<Fix> {
    Some(Fix::set(Safety::Safe, "add the quotes", value.place(), value.spelling()?))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::checks::tests::findings_of;
    use crate::document::Edit;
    use crate::finding::Severity;

    const RULE: &str = "yaml/retyped-value";

    fn messages(values: &str) -> Vec<String> {
        let example = format!("spec: {{source: {{helm: {{values: {values:?}}}}}}}");
        findings_of(RULE, &example).into_iter().map(|finding| finding.message).collect()
    }

    #[test]
    fn identifiers_that_change_are_found() {
        assert_eq!(messages("tag: 1.10"), ["`1.10` is read as the number 1.1, and the chart gets that"]);
        assert_eq!(
            messages("a: [012345670123]"),
            ["`012345670123` is read as the number 1402433619, and the chart gets that"]
        );
        assert_eq!(
            messages("awsAccountId: 111122223333"),
            ["`111122223333` is read as a number, which a Helm template prints as `1.11122223333e+11`"]
        );
    }

    #[test]
    fn numbers_that_are_meant_or_unchanged_pass() {
        assert!(
            messages("{cpu: 1.0, defaultMode: 0644, bytes: 10000000, tag: 1.9, version: 16, sha: '010'}").is_empty()
        );
    }

    #[test]
    fn metadata_must_be_text() {
        let example = "apiVersion: v1\nkind: Namespace\nmetadata: {name: 123, labels: {a: 1.0, b: '1'}, annotations: {c: yes, d: ~}}";
        let values: Vec<_> = findings_of(RULE, example).into_iter().map(|finding| finding.value).collect();
        assert_eq!(values, ["123", "1.0", "yes"]);
    }

    #[test]
    fn data_must_be_text_and_keeps_its_spelling() {
        let found =
            findings_of(RULE, "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata: {a: on, b: x, c: ~}");
        assert_eq!(found.iter().map(|finding| finding.reported_severity()).collect::<Vec<_>>(), [Severity::Error]);
        assert_eq!(
            found[0].fix.as_ref().unwrap().edits,
            [Edit::Set { place: found[0].place.clone(), value: json!("on") }]
        );
    }
}
