use crate::checks::reference::ARGO_CD;
use crate::checks::{AppInput, Check, CheckInput, Findings, Part, Visit};
use crate::document::{Lookup, Node, Type, nearest};
use crate::finding::{Certainty, Doubt, Finding, Fix, Safety, Severity};
use crate::model::argocd::{self, Chart};
use crate::model::plugins::Installer;
use crate::model::plugins::definition::{self, argv, discovery_rules};
use crate::model::plugins::script::{has_flag, is_shell, runs_shell};
use crate::model::{Context, Kind, Source, Version};

pub const CHECK: Check = Check {
    name: "plugins/invalid-definition",
    severity: Severity::Error,
    since: Version(0, 2),
    summary: "A plugin's definition cannot be loaded, or does not do what it says.",
    explanation: "A sidecar exits when its `plugin.yaml` has no `metadata.name` or no `spec.generate.command`, or a \
        field of the wrong type: an unquoted `version: 1.0` is a number. Its socket is named after it, so neither the \
        name nor the version can hold a `/`.\n\n\
        It accepts other mistakes in silence, and those are warnings. Unknown keys are ignored, only the \
        first rule under `discover` is used, and commands run without a shell, so pipes and variables need \
        `sh -c`.",
    references: &[
        ARGO_CD.source("cmpserver/plugin/config.go", "ReadPluginConfig"),
        ARGO_CD.source("cmpserver/plugin/plugin.go", "runCommand"),
        ARGO_CD.source("cmpserver/plugin/plugin.go", "matchRepository"),
    ],
    example: r#"
  apiVersion: argoproj.io/v1alpha1
  kind: ConfigManagementPlugin
  metadata: {name: cue}
  spec:
-   version: 1.0
+   version: "1.0"
    generate: {command: [cue, export]}"#,
    visits: &[
        Visit::Object(&[Kind::ConfigMap, Kind::Other], in_object),
        Visit::With(Part::ArgoCdChart, &Visit::Source(in_chart)),
    ],
};

const REFUSED: &str = "so the plugin's sidecar will not start";

fn in_object(input: &CheckInput<'_>, findings: &mut Findings) {
    for (file, root) in definition::in_object(input.object) {
        match root {
            Ok(root) => {
                let mut validator =
                    Validator { findings, context: input.context, chart: None, certainty: Certainty::Proven };
                if root.field_any_case("metadata").field_any_case("name").is_none_or(|name| name.as_str() == Some("")) {
                    validator.at(root, format!("the definition has no `metadata.name`, {REFUSED}")).with_value("name");
                }
                if let Some(name) = root.field_any_case("metadata").field_any_case("name") {
                    validator.socket_name(name);
                }
                validator.spec(root.field_any_case("spec").unwrap_or(root));
                if file.as_str().is_some_and(|text| {
                    text.split("\n---").filter(|part| part.contains("\nkind: ConfigManagementPlugin")).count() > 1
                }) {
                    validator
                        .at(file, "a sidecar serves only the first plugin of its file".to_owned())
                        .with_value(file.key())
                        .severity(Severity::Warning)
                        .help("give each plugin a file and a sidecar of its own");
                }
            }
            Err(_) if file.as_str().is_some_and(|text| input.is_pending(text) && text.contains("{{")) => {}
            Err(error) => {
                let message = format!("the definition is not YAML, {REFUSED}: {error}");
                findings
                    .at_place(file.place().inside(), message)
                    .with_value(file.key())
                    .certainty(Certainty::proven_if(!error.is_limit, Doubt::Budget));
            }
        }
    }
}

fn in_chart(input: &AppInput<'_>, source: Source<'_>, findings: &mut Findings) {
    let chart = Chart::of(input.app, source);
    let Some(installer) = chart.as_ref().and_then(Installer::of_chart) else { return };
    let certainty = Certainty::proven_if(!installer.has_unseen_values(), Doubt::Context)
        .and(Certainty::proven_if(installer.writes_chart_plugins(), Doubt::Override));
    let mut validator = Validator { findings, context: input.context, chart: chart.as_ref(), certainty };
    for (_, spec) in installer.chart_plugins().filter(|(_, spec)| spec.is_map()) {
        validator.spec(spec);
    }
}

struct Validator<'a> {
    findings: &'a mut Findings,
    context: &'a Context,
    /// The chart whose values hold the definition, if any does.
    chart: Option<&'a Chart<'a>>,
    certainty: Certainty,
}

impl Validator<'_> {
    fn at(&mut self, node: Node<'_>, message: String) -> &mut Finding {
        let finding = self.findings.at(node, message).certainty(self.certainty);
        if let Some(chart) = self.chart {
            finding.place = chart.place(node);
        }
        finding
    }

    fn spec(&mut self, node: Node<'_>) {
        let spec = Some(node);
        let (generate, discover) = (spec.field_any_case("generate"), spec.field_any_case("discover"));
        self.keys(
            spec,
            &["version", "init", "generate", "discover", "parameters", "preserveFileMode", "provideGitCreds"],
        );
        self.keys(discover, &["fileName", "find"]);
        self.keys(discover.field_any_case("find"), &["glob", "command", "args"]);
        if let Some(version) = spec.field_any_case("version") {
            self.socket_name(version);
        }
        let (find, parameters) = (discover.field_any_case("find"), spec.field_any_case("parameters"));
        let steps = [spec.field_any_case("init"), generate, find];
        for map in [spec.field_any_case("init"), discover, find, parameters].into_iter().flatten() {
            self.expect(map, Type::Map);
        }
        for pattern in [discover.field_any_case("fileName"), find.field_any_case("glob")].into_iter().flatten() {
            self.string(pattern);
        }
        self.parameters(parameters);
        if generate.field_any_case("command").is_none_or(|command| command.is_list() && command.is_empty()) {
            self.at(generate.unwrap_or(node), format!("the definition has no `generate.command`, {REFUSED}"))
                .with_value("generate")
                .help("give it the command that prints the manifests");
        }
        for step in steps.into_iter().flatten() {
            self.command(step);
        }
        for flag in ["preserveFileMode", "provideGitCreds"].into_iter().filter_map(|name| spec.field_any_case(name)) {
            if flag.as_bool().is_none() {
                // Before 2.14, `provideGitCreds` is an unknown key, which may hold anything.
                let is_read = flag.key().eq_ignore_ascii_case("preserveFileMode")
                    || argocd::version(self.context).is_some_and(|version| version >= Version(2, 14));
                self.at(flag, format!("`{}` must be a boolean, {REFUSED}", flag.key()))
                    .certainty(Certainty::proven_if(is_read, Doubt::Version))
                    .help("write `true` or `false`, without quotes");
            }
        }
        for rule in discovery_rules(spec).skip(1) {
            self.at(rule, format!("only the first rule under `discover` is used, so `{}` is ignored", rule.key()))
                .severity(Severity::Warning)
                .help("keep one of `fileName`, `find.glob` and `find.command`");
        }
        if let Some(pattern) = discover
            .field_any_case("fileName")
            .filter(|pattern| pattern.as_str().is_some_and(|text| text.contains("**")))
        {
            self.at(pattern, "`fileName` reads `**` as `*`, so it matches in one level of folders only".to_owned())
                .severity(Severity::Warning)
                .help("use `find.glob`");
        }
    }

    /// Only near misses are reported: `allowConcurrency` and `lockRepo` are common, and do no harm.
    fn keys(&mut self, map: Option<Node<'_>>, known: &[&str]) {
        for (key, value) in map.entries().filter(|(key, _)| !known.iter().any(|name| name.eq_ignore_ascii_case(key))) {
            let misplaced =
                (matches!(key, "glob" | "command") && known.contains(&"find")).then(|| format!("find.{key}"));
            if let Some(meant) = misplaced.as_deref().or_else(|| nearest(key, known.iter().copied())) {
                let finding = self.at(value, format!("a definition has no `{key}` here, so it is ignored"));
                finding.with_value(key).severity(Severity::Warning).help(format!("did you mean `{meant}`?")).on_key =
                    true;
            }
        }
    }

    fn parameters(&mut self, parameters: Option<Node<'_>>) {
        if let Some(dynamic) = parameters.field_any_case("dynamic") {
            self.expect(dynamic, Type::Map);
            self.command(dynamic);
        }
        let Some(list) = parameters.field_any_case("static") else { return };
        self.expect(list, Type::List);
        for parameter in list.items() {
            self.expect(parameter, Type::Map);
            let field = |name| parameter.field_any_case(name);
            for (name, kind) in [("required", Type::Bool), ("array", Type::List), ("map", Type::Map)] {
                if let Some(node) = field(name) {
                    self.expect(node, kind);
                }
            }
            let texts =
                ["name", "title", "tooltip", "itemType", "collectionType", "string"].into_iter().filter_map(field);
            for node in texts.chain(field("array").items()).chain(field("map").values()) {
                self.string(node);
            }
        }
    }

    fn socket_name(&mut self, node: Node<'_>) {
        self.string(node);
        if let Some(text) = node.as_str().filter(|text| text.contains('/')) {
            // The image may have such a folder.
            self.at(node, format!("`{text}` puts the socket in a folder that does not exist, {REFUSED}"))
                .help("write it without `/`")
                .likely(Doubt::Context);
        }
    }

    fn expect(&mut self, node: Node<'_>, kind: Type) {
        if node.kind() != kind && !node.is_null() {
            let name = if node.key().is_empty() { "this item".to_owned() } else { format!("`{}`", node.key()) };
            let help = match node.key() {
                "parameters" => "put the list under `parameters.static`".to_owned(),
                _ => format!("write {}", kind.described()),
            };
            self.at(
                node,
                format!("{name} is {} where {} is needed, {REFUSED}", node.kind().described(), kind.described()),
            )
            .help(help);
        }
    }

    fn string(&mut self, node: Node<'_>) {
        if node.as_str().is_some() || node.is_null() {
            return;
        }
        let fix = node.spelling().map(|text| Fix::set(Safety::Safe, "put it in quotes", node.place(), text));
        let shown = node.spelling().map_or_else(|| node.to_string(), str::to_owned);
        self.at(node, format!("`{shown}` is {} where a string is needed, {REFUSED}", node.kind().described()))
            .help(if node.is_map() || node.is_list() { "write one string, in quotes" } else { "put it in quotes" })
            .fix(fix);
    }

    fn command(&mut self, step: Node<'_>) {
        for list in ["command", "args"].into_iter().filter_map(|name| step.field_any_case(name)) {
            if !list.is_list() {
                self.at(list, format!("`{}` must be a list of strings, {REFUSED}", list.key()))
                    .help("write `[sh, -c, \"…\"]`");
            }
            list.items().for_each(|word| self.string(word));
        }
        let Some(command) = step.field_any_case("command").filter(|command| command.is_list()) else { return };
        if let Some((word, outcome)) = misread_word(&argv(Some(step))) {
            self.at(command, format!("`{word}` {outcome}"))
                .with_value(word)
                .despite_placeholder()
                .severity(Severity::Warning)
                .help("use `command: [sh, -c]`, with the whole line as the one item of `args`");
        }
    }
}

/// A word of a command that will not be taken as its author meant, and what becomes of it.
fn misread_word<'w>(words: &[&'w str]) -> Option<(&'w str, &'static str)> {
    if runs_shell(words) {
        let mut script = words.iter().skip_while(|word| !has_flag(word, 'c')).skip_while(|word| word.starts_with('-'));
        let is_bare = script.next().is_some_and(|first| !first.contains([' ', '$', '\n']) && *first != "pipefail");
        if !is_bare {
            return None;
        }
        return script.next().map(|&word| (word, "is lost, since the shell runs only the first word after `-c`"));
    }
    let is_for_shell =
        |word: &str| ["|", "&&", ">"].contains(&word) || word.contains("$ARGOCD_") || word.contains("${ARGOCD_");
    match words {
        [program, ..] if program.contains(' ') => Some((program, "is taken for the name of one program")),
        [program, ..] if program.contains(['"', '\'', ',']) => Some((program, "is the program's name, marks and all")),
        [shell, script, ..] if is_shell(shell) && script.contains(' ') => {
            Some((script, "is taken for the name of a file, since the shell has no `-c`"))
        }
        _ => words
            .iter()
            .find(|word| is_for_shell(word))
            .map(|&word| (word, "is taken as it stands, since the command runs without a shell")),
    }
}
