use crate::checks::tests::{findings, findings_of};
use crate::finding::Severity::{self, Error, Note, Warning};

/// The rules of this area that an example gets, without the area's name.
fn ours(example: &str) -> Vec<(String, Severity)> {
    let found = findings(example).into_iter();
    found
        .filter_map(|finding| {
            Some((finding.rule.strip_prefix("application/")?.to_owned(), finding.reported_severity()))
        })
        .collect()
}

fn assert_each(cases: &[(&str, &str, Severity)]) {
    for &(example, rule, severity) in cases {
        assert_eq!(ours(example), [(rule.to_owned(), severity)], "{example}");
    }
}

#[test]
fn what_works_passes() {
    for example in [
        "spec: {source: {path: ./a/../b/, helm: {valueFiles: [../c.yaml, /d.yaml, $ARGOCD_APP_NAME.yaml]}}}",
        "spec: {source: {helm: {values: 'a: 1'}, directory: {recurse: false, jsonnet: {}}, kustomize: {forceCommonLabels: true}}}",
        "spec: {source: {chart: a, path: /ignored, targetRevision: '>=1 <2', plugin: {}}}",
        "spec: {source: {repoURL: 'oci://ghcr.io/org/a', chart: a, targetRevision: latest}}",
        "spec: {source: {repoURL: 'oci://ghcr.io/org/a', path: .}}",
        "spec: {source: {repoURL: 'https://github.com/org/repo/raw/main', chart: a}}",
        "spec: {source: {chart: a, helm: {releaseName: '{{ randAlpha 3 }}'}}}",
        "spec: {source: {directory: {include: '{a,b}.yaml'}}}",
        "spec: {sources: [{repoURL: r, path: a, ref: v, helm: {valueFiles: [$v/a.yaml, '${FILE}']}}, {repoURL: r, ref: unused}]}",
        "spec: {destination: {server: 'https://kubernetes.default.svc/', namespace: null}}",
        "spec: {destination: {name: us-cluster}}",
        "spec: {syncPolicy: {retry: {limit: -1, backoff: {duration: '5', maxDuration: 1h30m}}}}",
        "spec: {ignoreDifferences: [{group: '*', kind: Deployment, jsonPointers: [/spec]}]}",
        "spec: {ignoreDifferences: [{group: serving.knative.dev, kind: Service, jsonPointers: [/spec]}]}",
        "metadata: {name: <CLUSTER>-shop}",
        "spec: {source: {helm: {parameters: [{name: a, value: '$$x $ARGOCD_APP_NAME ${LATER} ^a$'}, {name: b}, {name: b}]}}}",
        "spec: {ignoreDifferences: [{kind: Pod, jsonPointers: [/metadata/labels/a~1b, /data/a.b]}]}",
        r#"spec: {ignoreDifferences: [{kind: Pod, jqPathExpressions: ['.a[]? | select(.b == "it''s (a-b") | .["c/d"]']}]}"#,
        "spec: {project: null, destination: null, source: {repoURL: null, path: null}}",
        "# in a cluster\nkind: ApplicationSet\nspec: {templatePatch: '{{ .patch }}', template: {spec: {source: null}}}",
        "metadata: {namespace: team-a}\n---\nkind: ConfigMap\nmetadata: {name: argocd-cmd-params-cm}\ndata: {application.namespaces: 'x, team-*'}",
        "metadata: {namespace: shop}\n---\nkind: ConfigMap\nmetadata: {name: argocd-cmd-params-cm, namespace: null}",
    ] {
        assert_eq!(ours(example), [], "{example}");
    }
}

#[test]
fn what_is_missing_is_an_error_only_in_a_final_object() {
    assert_each(&[
        ("spec: {source: null}", "incomplete-source", Warning),
        ("# in a cluster\nspec: {source: null}", "incomplete-source", Error),
        ("# in a cluster\n# with Secrets\nspec: {destination: {name: prod}}", "unknown-cluster", Warning),
        ("# in a cluster\nspec: {source: {chart: a, targetRevision: ''}}", "incomplete-source", Error),
        ("# in a cluster\nspec: {source: {path: null, ref: a}}", "incomplete-source", Error),
        ("# in a cluster\nspec: {destination: {server: null}}", "invalid-destination", Error),
    ]);
}

#[test]
fn mistakes_in_sources() {
    assert_each(&[
        (
            "spec: {sources: [{repoURL: r, path: a, helm: {version: v3}, directory: {recurse: false}}]}",
            "multiple-tools",
            Warning,
        ),
        ("spec: {source: {kustomize: {namePrefix: a}, plugin: {}}}", "multiple-tools", Error),
        ("spec: {source: {path: ../a}}", "invalid-path", Error),
        ("spec: {source: {kustomize: {namePrefix: '${A}'}, plugin: {}}}", "multiple-tools", Warning),
        ("spec: {source: {chart: bitnami/redis}}", "wrong-repository-type", Warning),
        ("spec: {source: {chart: a, repoURL: 'https://a.example/index.yaml'}}", "wrong-repository-type", Warning),
        ("spec: {source: {chart: a, helm: {releaseName: $ARGOCD_APP_NAME}}}", "invalid-release-name", Warning),
        ("spec: {source: {helm: {parameters: [{name: a, value: b}, {name: a, value: c}]}}}", "lost-parameter", Warning),
        (
            "# argocd: 3.4\nspec: {sources: [{repoURL: r, path: a, ref: v, helm: {valueFiles: [$v/a]}}]}",
            "invalid-ref",
            Warning,
        ),
        ("spec: {ignoreDifferences: [{kind: Pod}]}", "ineffective-ignore-rule", Warning),
        ("spec: {source: {path: /PATH_TO_APP}}", "invalid-path", Warning),
        ("spec: {source: {path: a, helm: {valueFiles: [../../v.yaml]}}}", "invalid-path", Error),
        ("spec: {source: {chart: a, targetRevision: HEAD}}", "invalid-chart-version", Warning),
        ("spec: {source: {chart: a, repoURL: 'https://ghcr.io/org'}}", "invalid-oci-source", Warning),
        ("# argocd: 3.0\nspec: {source: {repoURL: 'oci://ghcr.io/org/a'}}", "invalid-oci-source", Warning),
        ("spec: {source: {repoURL: 'https://github.com/org/repo/tree/main/a'}}", "wrong-repository-type", Warning),
        ("spec: {source: {repoURL: 'https://org.github.io/charts'}}", "wrong-repository-type", Warning),
        ("spec: {source: {repoURL: 'https://charts.helm.sh/stable', chart: a}}", "retired-repository", Note),
        ("spec: {source: {helm: {valueFiles: [$values/a.yaml]}}}", "invalid-ref", Warning),
        ("spec: {sources: [{repoURL: r, path: a, helm: {valueFiles: [$ARGOCD_APP_NAME/a]}}]}", "invalid-ref", Error),
        (
            "spec: {sources: [{repoURL: r, ref: $v}, {repoURL: r, path: a, helm: {valueFiles: [$v/a]}}]}",
            "invalid-ref",
            Error,
        ),
        ("spec: {sources: [{repoURL: r, ref: v}, {repoURL: s, ref: v}]}", "invalid-ref", Error),
        (
            "spec: {sources: [{repoURL: r, ref: v, chart: a, targetRevision: '1', helm: {valueFiles: [$v/a]}}]}",
            "invalid-ref",
            Error,
        ),
        ("spec: {source: {helm: {values: 'a: [b'}}}", "invalid-values", Warning),
        ("spec: {source: {chart: a, helm: {releaseName: My_App}}}", "invalid-release-name", Error),
        ("spec: {source: {helm: {version: 1.2.3}}}", "invalid-tool-setting", Error),
        ("spec: {source: {directory: {exclude: 'a.yaml, b.yaml'}}}", "invalid-tool-setting", Warning),
        ("spec: {source: {kustomize: {replicas: [{name: a, count: two}]}}}", "invalid-tool-setting", Error),
    ]);
}

#[test]
fn ignore_rules_are_mended() {
    for (rule, help) in [
        ("{kind: Deployment}", "write `group: 'apps'`"),
        ("{group: apps, kind: Secret}", "write `group: ''`"),
        ("{group: example.com/v1, kind: Widget}", "write `group: 'example.com'`"),
        ("{kind: secret}", "write `Secret`"),
        ("{kind: Pod, jsonPointers: ['.spec.containers[0].image']}", "write `/spec/containers/0/image`"),
        ("{kind: Pod, jsonPointers: [/metadata/labels/a.io/b]}", "write `/metadata/labels/a.io~1b`"),
        ("{kind: Pod, jsonPointers: ['/spec/containers/*/image']}", "use `jqPathExpressions`"),
        ("{kind: Pod, jqPathExpressions: [/spec]}", "move it to `jsonPointers`"),
        ("{kind: Pod, jqPathExpressions: [.metadata.labels.a-b]}", "quote the key"),
    ] {
        let found = findings(&format!(
            "spec: {{ignoreDifferences: [{}]}}",
            rule.replacen('{', "{managedFieldsManagers: [a], ", 1)
        ));
        assert!(found.len() == 1 && found[0].help.as_ref().unwrap().starts_with(help), "{rule}: {found:?}");
    }
}

#[test]
fn settings_come_from_config_maps_images_secrets_and_the_chart() {
    let server = "kind: Deployment\nspec: {template: {spec: {containers: [{name: repo-server, image: 'quay.io/argoproj/argocd:v2.13.1'}]}}}";
    let settings = "kind: ConfigMap\nmetadata: {name: argocd-cm}";
    let long_name = format!("metadata: {{name: {}}}\n---\n{settings}", "a".repeat(64));
    let chart = |helm: &str| {
        format!(
            "metadata: {{namespace: shop}}\n---\nspec: {{destination: {{namespace: argocd}}, source: {{chart: argo-cd, helm: {helm}}}}}"
        )
    };
    let secret = "kind: Secret\nmetadata: {labels: {argocd.argoproj.io/secret-type: repository}}\ndata: {type: aGVsbQ==}\nstringData: {url: 'https://a.example/b'}";
    assert_each(&[
        (&format!("{long_name}\n---\n{server}"), "invalid-name", Warning),
        (&chart("{}"), "unwatched-namespace", Warning),
        (
            &format!("spec: {{source: {{repoURL: 'https://A.example/b'}}}}\n---\n{secret}"),
            "wrong-repository-type",
            Warning,
        ),
        (
            &format!("spec: {{}}\n---\n{settings}\ndata: {{cluster.inClusterEnabled: 'false'}}"),
            "unknown-cluster",
            Warning,
        ),
    ]);
    for unproven in [
        long_name,
        chart("{valueFiles: [a.yaml]}"),
        chart("{valuesObject: {configs: {params: {application.namespaces: shop}}}}"),
    ] {
        assert_eq!(ours(&unproven), [], "{unproven}");
    }
}

#[test]
fn addresses_revisions_and_paths_that_cannot_be_fetched() {
    assert_each(&[
        ("spec: {source: {repoURL: git@host/org/a.git}}", "invalid-repo-url", Warning),
        ("spec: {source: {repoURL: 'https://host:org/a.git'}}", "invalid-repo-url", Warning),
        ("spec: {source: {targetRevision: head}}", "invalid-revision", Warning),
        ("spec: {source: {targetRevision: refs/remotes/origin/a}}", "invalid-revision", Warning),
        ("spec: {source: {targetRevision: refs/refs/origin/a}}", "invalid-revision", Warning),
        ("spec: {source: {path: a/kustomization.yaml}}", "invalid-path", Warning),
        ("spec: {source: {path: 'apps/*'}}", "invalid-path", Warning),
    ]);
    for url in ["https://a:b@host/a.git", "ssh://git@host:22/a.git", "http://[fd00::a]/a.git", "git@host:org/a.git"] {
        assert_eq!(ours(&format!("spec: {{source: {{repoURL: '{url}', targetRevision: refs/heads/a}}}}")), [], "{url}");
    }
}

#[test]
fn values_that_do_not_reach_the_chart() {
    let chart = |url: &str, file: &str| {
        ours(&format!("spec: {{source: {{repoURL: '{url}', chart: a, helm: {{valueFiles: ['{file}']}}}}}}")).len()
    };
    let (private, public) = ("https://charts.example.com", "https://charts.jetstack.io");
    for file in
        ["../b/c.yaml", "a.yaml, b.yaml", "a.yaml b.yaml", "a.yaml,/b.yaml", "https://github.com/o/r/blob/main/a.yaml"]
    {
        assert_eq!(chart(private, file), 1, "{file}");
    }
    assert_eq!([chart(public, "envs/a.yaml"), chart(private, "envs/a.yaml")], [1, 0]);
    for file in
        ["values-ha.yaml", "a.yaml,b.yaml", "ci/a.yaml", "../a/b.yaml", "https://github.com/o/r/raw/main/a.yaml"]
    {
        assert_eq!(chart(public, file), 0, "{file}");
    }
    let argo = |version: &str| {
        format!(
            "spec: {{destination: {{namespace: argocd}}, source: {{chart: argo-cd, targetRevision: {version}, helm: {{values: 'server: {{config: {{a: b}}}}'}}}}}}"
        )
    };
    assert_eq!(ours(&argo("5.55.0")), []);
    assert_eq!(ours("spec: {source: {helm: {valuesObject: {grafana.ini: {}, service.yaml: a}}}}"), []);
    assert_each(&[
        (&argo("6.0.0"), "unread-value", Warning),
        (
            "spec: {source: {helm: {valueFiles: ['a.yaml,b.yaml'], ignoreMissingValueFiles: true}}}",
            "unreachable-value-file",
            Warning,
        ),
        (
            "spec: {sources: [{repoURL: r, ref: v, helm: {valueFiles: [a.yaml]}}, {repoURL: r, path: a}]}",
            "unreachable-value-file",
            Warning,
        ),
        ("spec: {source: {helm: {parameters: [{name: podLabels.a.io/b, value: c}]}}}", "lost-parameter", Warning),
    ]);
}

#[test]
fn the_chart_of_argo_cd_tells_its_version() {
    let count = |chart: &str| {
        let installer = format!("spec: {{destination: {{namespace: argocd}}, source: {{chart: argo-cd, {chart}}}}}");
        ours(&format!("spec: {{source: {{repoURL: 'oci://ghcr.io/org/a', path: .}}}}\n---\n{installer}")).len()
    };
    assert_eq!(count("targetRevision: 8.2.7"), 1);
    for chart in [
        "targetRevision: 8.3.0",
        "targetRevision: ^8.0.0",
        "targetRevision: 8.2.7, helm: {valueFiles: [a.yaml]}",
        "targetRevision: 8.2.7, helm: {valuesObject: {global: {image: {tag: v3.1.0}}}}",
    ] {
        assert_eq!(count(chart), 0, "{chart}");
    }
}

#[test]
fn a_second_tool_is_an_error_only_if_its_block_cannot_end_up_empty() {
    for (block, severity, ending) in [
        ("helm: {valuesObject: {}}", Error, "cannot render it"),
        ("helm: {valueFiles: ['${A}']}", Error, "cannot render it"),
        ("helm: {values: '${A}'}", Warning, "renders empty)"),
        ("kustomize: {namePrefix: '${A}', forceCommonLabels: true}", Warning, "renders empty)"),
        ("helm: {valuesFiles: [a.yaml]}", Warning, "unknown fields of one)"),
    ] {
        let found = findings_of("application/multiple-tools", &format!("spec: {{source: {{plugin: {{}}, {block}}}}}"));
        assert_eq!(found.len(), 1, "{block}");
        assert!(found[0].reported_severity() == severity && found[0].message.ends_with(ending), "{found:?}");
    }
}

#[test]
fn a_plugin_may_render_a_chart_whose_release_name_is_too_long() {
    let server = "
kind: Deployment
metadata: {name: argocd-repo-server}
spec:
  selector: {}
  template:
    spec:
      containers:
        - {name: argocd-repo-server, image: 'quay.io/argoproj/argocd:v3.1.8'}
        - name: baked-in
          image: renderer
          command: [/var/run/argocd/argocd-cmp-server]
          volumeMounts: [{name: plugins, mountPath: /home/argocd/cmp-server/plugins}]";
    let app = |helm: &str| {
        format!("# in a cluster\nmetadata: {{name: {}}}\nspec: {{source: {{chart: a, helm: {helm}}}}}", "a".repeat(54))
    };
    assert_each(&[
        (&app("null"), "invalid-release-name", Error),
        (&format!("{}\n---{server}", app("null")), "invalid-release-name", Warning),
        (&format!("{}\n---{server}", app("{skipCrds: true}")), "invalid-release-name", Error),
    ]);
}

#[test]
fn a_parameter_with_force_string_wins_wherever_it_stands() {
    for (first, second, lost) in [(false, false, 0), (true, true, 0), (false, true, 0), (true, false, 1)] {
        let parameters =
            format!("[{{name: a, value: b, forceString: {first}}}, {{name: a, value: c, forceString: {second}}}]");
        let found = findings(&format!("spec: {{source: {{helm: {{parameters: {parameters}}}}}}}"));
        assert_eq!(found[0].place.pointer, format!("/spec/source/helm/parameters/{lost}/value"));
    }
}

#[test]
fn mistakes_beside_a_placeholder_are_found() {
    assert_each(&[
        ("spec: {ignoreDifferences: [{kind: '${KIND}'}]}", "ineffective-ignore-rule", Warning),
        ("spec: {source: {helm: {valuesObject: {'image.${KEY}': a}}}}", "unread-value", Warning),
        (
            "oldObject: {spec: {source: {chart: a}}}\nobject: {spec: {source: {chart: a, helm: {releaseName: '${B}'}}}}",
            "renamed-release",
            Warning,
        ),
    ]);
}

fn in_source(fields: &str) -> String {
    format!("# in a cluster\nspec: {{source: {{{fields}}}}}")
}

#[test]
fn settings_that_their_tool_reads_pass() {
    for fields in [
        "targetRevision: '>= 1.2, < 2'",
        "targetRevision: v1.*",
        "targetRevision: refs/pull/1/head",
        "repoURL: 'https://dev.azure.com/o/My Project/_git/r'",
        "repoURL: 'host.example.com:org/a.git'",
        "repoURL: 'cnoe://manifests'",
        "repoURL: 'https://git.example.com/a.git/'",
        "repoURL: 's3://bucket/charts', chart: a",
        "repoURL: registry.example.com/charts, chart: a",
        "chart: a, directory: {include: 'crds/*'}",
        "chart: a, directory: {recurse: false}",
        "path: a, directory: {jsonnet: {libs: [/vendor, a/../lib]}}",
        "path: a, helm: {valueFiles: [env=a.yaml, 'https://a.example/v?ref=b']}",
        r"helm: {parameters: [{name: 'a[0].b\.c', value: '{x,y}'}, {name: d, value: 'x{,'}]}",
        "kustomize: {images: ['a:1', a=b, 'a=*:2', 'a=:3', 'r.example:5000/a:*', 'a@sha256:1', $ARGOCD_APP_NAME]}",
        "path: a, kustomize: {namePrefix: a., nameSuffix: -b, components: [../c, 'https://a.example/b//../../../c']}",
    ] {
        assert_eq!(ours(&in_source(fields)), [], "{fields}");
    }
}

#[test]
fn settings_are_parsed_as_their_tool_parses_them() {
    for (fields, rule, severity) in [
        ("targetRevision: 'main '", "invalid-revision", Error),
        ("targetRevision: main^", "invalid-revision", Error),
        ("targetRevision: release/*", "invalid-revision", Error),
        ("targetRevision: '1.2.*.*'", "invalid-revision", Warning),
        ("repoURL: 'https://git.example.com/a.git '", "invalid-repo-url", Warning),
        ("repoURL: 'https:/git.example.com/a.git'", "invalid-repo-url", Warning),
        ("repoURL: 'git+https://git.example.com/a.git'", "invalid-repo-url", Warning),
        ("repoURL: 'https://git example.com/a.git'", "invalid-repo-url", Warning),
        ("repoURL: 'https://git.example.com/a.git#main'", "invalid-repo-url", Warning),
        ("repoURL: 'https://git.example.com/a.git//b'", "invalid-repo-url", Warning),
        ("repoURL: git.example.com/a", "wrong-repository-type", Warning),
        (r"path: 'a\b'", "invalid-path", Warning),
        ("path: 'https://git.example.com/a'", "invalid-path", Warning),
        ("path: a, helm: {valueFiles: [/../b.yaml]}", "invalid-path", Error),
        ("path: a, helm: {fileParameters: [{name: a, path: ../../b}]}", "invalid-path", Error),
        ("path: a, directory: {jsonnet: {libs: [../b]}}", "invalid-path", Warning),
        ("kustomize: {components: [/b]}", "invalid-path", Warning),
        ("helm: {valueFiles: ['']}", "unreachable-value-file", Warning),
        ("helm: {valueFiles: [image.tag=1]}", "unreachable-value-file", Warning),
        ("helm: {valueFiles: ['a: 1']}", "unreachable-value-file", Warning),
        ("chart: a, directory: {recurse: true}", "multiple-tools", Warning),
        ("helm: {parameters: [{name: 'a[b]', value: c}]}", "invalid-tool-setting", Error),
        ("helm: {parameters: [{name: 'a,b', value: c}]}", "invalid-tool-setting", Error),
        ("helm: {parameters: [{name: a, value: '{b'}]}", "invalid-tool-setting", Warning),
        ("kustomize: {images: ['r.example:5000/a']}", "invalid-tool-setting", Error),
        ("kustomize: {images: ['a:^1.2']}", "invalid-tool-setting", Warning),
        ("kustomize: {images: ['a=https://r.example/a:1']}", "invalid-tool-setting", Warning),
        ("kustomize: {namePrefix: Dev_}", "invalid-tool-setting", Warning),
        ("kustomize: {nameSuffix: dev-}", "invalid-tool-setting", Warning),
        ("kustomize: {replicas: [{name: a, count: -1}]}", "invalid-tool-setting", Warning),
        ("repoURL: 'oci://r.example/shop-chart', chart: shop", "invalid-oci-source", Note),
        ("repoURL: 'oci://r.example/shop-charts', chart: shop", "invalid-oci-source", Warning),
    ] {
        assert_eq!(ours(&in_source(fields)), [(rule.to_owned(), severity)], "{fields}");
    }
    let oci = "{repoURL: r, path: a, helm: {valueFiles: [$v/a]}}, {repoURL: 'oci://r.example/a', ref: v}";
    assert_each(&[(&format!("spec: {{sources: [{oci}]}}"), "invalid-ref", Warning)]);
}

/// Kustomize 5.8.1 builds with those that have no severity, and fails with the others.
#[test]
fn patches_are_read_as_kustomize_reads_them() {
    const OBJECT: &str = "{kind: Deployment, metadata: {name: a}}";
    const OPERATION: &str = "- {op: add, path: /a, value: 1}";
    for (target, patch, severity) in [
        ("{name: 'a|b.*', labelSelector: 'a in (b,c),!d'}", OBJECT, None),
        ("{}", OPERATION, None),
        ("{}", r#"[{"op": "remove", "path": "/spec"}]"#, None),
        ("{}", "# nothing", None),
        ("null", "[]", None),
        ("{}", "", Some(Error)),
        ("{}", "patch.yaml", Some(Error)),
        ("{}", "{op: remove, path: /a}", Some(Error)),
        ("{}", "[{op: remove, path: /a}]", Some(Error)),
        ("{}", "{kind: Deployment, $patch: delete}", Some(Error)),
        ("null", OPERATION, Some(Error)),
        ("{name: '*'}", OPERATION, Some(Error)),
        ("null", OBJECT, Some(Warning)),
        ("{}", "a: [", Some(Warning)),
        ("{}", &format!("{OBJECT}\n---\n{OBJECT}"), Some(Warning)),
        ("{}", "- {op: Add, path: /a}", Some(Warning)),
        ("{}", "- {op: add, path: .spec.a}", Some(Warning)),
        ("{}", "- {op: move, path: /a}", Some(Warning)),
        ("{labelSelector: 'a: b'}", OBJECT, Some(Warning)),
    ] {
        let example = in_source(&format!("kustomize: {{patches: [{{target: {target}, patch: {patch:?}}}]}}"));
        let expected = severity.map(|severity| ("invalid-kustomize-patch".to_owned(), severity));
        assert_eq!(ours(&example), Vec::from_iter(expected), "{example}");
    }
}

#[test]
fn jq_is_compiled_wherever_argo_cd_reads_it() {
    let rule = |path: &str| {
        format!("# in a cluster\nspec: {{ignoreDifferences: [{{kind: Pod, jqPathExpressions: ['{path}']}}]}}")
    };
    let set = "kind: ApplicationSet\nspec: {ignoreApplicationDifferences: [{jqPathExpressions: ['.a[*]']}]}";
    let settings = "kind: ConfigMap\nmetadata: {name: argocd-cm}\n\
        data: {resource.customizations.ignoreDifferences.all: 'jqPathExpressions: [.a.0]'}";
    assert_each(&[
        (&rule(".a.0.b"), "invalid-jq-expression", Error),
        (&rule(".labels.a-b"), "invalid-jq-expression", Error),
        (&rule(".labels.a-type"), "invalid-jq-expression", Warning),
        (&rule(".a | later(1)"), "invalid-jq-expression", Warning),
        (set, "invalid-jq-expression", Warning),
        (settings, "invalid-jq-expression", Warning),
    ]);
}
