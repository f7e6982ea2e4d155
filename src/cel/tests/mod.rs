mod conformance;
mod limits;

use serde_json::{Value as Json, json};

use super::*;
use crate::document::Document;

fn environment() -> Environment {
    Environment::new(&["object", "oldObject"])
}

fn sample() -> Document {
    Document::from_value(&json!({
        "metadata": {"name": "shop", "annotations": {"a/b": "c", "d": "e"}},
        "spec": {"count": 3, "nothing": null, "options": ["x", "y"], "sources": [{"path": "a"}, {"chart": "b"}]},
    }))
}

fn run_in(environment: &Environment, source: &str) -> Result<Json, String> {
    let (program, object) = (environment.compile(source).map_err(|error| error.message)?, sample());
    let mut activation = Activation::new([object.root().into(), Value::Null]);
    let outcome = program.eval(&mut activation, &mut Budget::new(10_000_000));
    outcome.and_then(|value| value.to_json()).map_err(|error| error.to_string())
}

fn run(source: &str) -> Result<Json, String> {
    run_in(&environment(), source)
}

#[test]
fn programs_can_be_shared_between_threads() {
    fn shareable<T: Send + Sync>() {}
    shareable::<(Program, Environment, Error)>();
}

#[test]
fn objects_behave_as_on_the_api_server() {
    for source in [
        "has(object.spec.nothing) && object.spec.?nothing.hasValue() && object.spec.nothing == null",
        "!has(oldObject.spec) && !has(object.metadata.name.x) && !object.metadata.name.?x.hasValue()",
        "object.?status.sync.status.orValue('none') == 'none'",
        "object.spec.count == 3.0 && object.spec.count in [3.0]",
        "object.missing || true",
        "!['a', 'b'].all(x, x == 'a' ? object.missing : false)",
        "optional.of(1).orValue(1 / 0) == 1",
        "object.metadata.annotations.transformList(k, v, k + v) == ['a/bc', 'de']",
        "{'a': 1, 'a': 2} == {'a': 2} && {object.metadata.name: 1, 'shop': 2}.shop == 2",
    ] {
        assert_eq!(run(source), Ok(json!(true)), "{source}");
    }
}

#[test]
fn errors_are_in_the_words_of_the_api_server() {
    for (source, message) in [
        ("oldObject.spec", "no such key: spec"),
        ("has(object.a.b)", "no such key: a"),
        ("object.spec.options[2]", "index out of bounds: 2"),
        ("object.spec.count + 1.0", "no such overload"),
        ("size(object.spec.count)", "no such overload: size"),
        ("object.spec.count.split(',')", "no such overload: split(int, string)"),
    ] {
        assert_eq!(run(source), Err(message.to_owned()), "{source}");
    }
}

#[test]
fn mistakes_are_refused_at_load_with_their_place() {
    for (source, at, message) in [
        ("'é' == objct.a", "objct", "undeclared reference to 'objct'; did you mean 'object'?"),
        ("'é'.startWith('a')", "startWith", "undeclared reference to 'startWith'; did you mean 'startsWith'?"),
        ("true &&\n'é' == )", ")", "Syntax error: mismatched input ')'"),
        ("1 + authorizer.path('/').check('get')", "authorizer", "'authorizer' is not supported"),
        ("'a'.matches('(')", "'('", "invalid matches argument: missing closing ): `(`"),
        ("duration('1d')", "'1d'", "invalid duration argument '1d'"),
        ("'a'.trim(1)", "trim", "'trim' does not take 1 argument"),
        ("1 + variables.a", "variables", "undefined variable 'a'"),
        ("Object{}", "{", "'Object' exists only in the expression of a mutation"),
    ] {
        let error = environment().compile(source).unwrap_err();
        assert!(error.message.starts_with(message), "{source}: {error}");
        assert_eq!(Some(error.offset), source.find(at), "{source}");
    }
    assert!(environment().without("oldObject").compile("oldObject").is_err());
}

#[test]
fn variables_are_lazy_and_their_errors_surface_where_they_are_used() {
    let mut environment = environment();
    environment.define("broken", "object.missing").unwrap();
    environment.define("name", "'first'").unwrap();
    environment.define("name", "[1].map(x, variables.name + object.metadata.name)[0]").unwrap();
    assert_eq!(run_in(&environment, "['a'].map(x, variables.name + x)"), Ok(json!(["firstshopa"])));
    assert_eq!(run_in(&environment, "has(variables.name) && variables.?name.hasValue()"), Ok(json!(true)));
    let failure = r#"composited variable "broken" fails to evaluate: no such key: missing"#;
    assert_eq!(run_in(&environment, "has(variables.broken)"), Err(failure.to_owned()));
}

#[test]
fn environments_that_share_an_activation_keep_their_own_variables() {
    let programs = ["1", "2"].map(|value| {
        let mut environment = Environment::new(&[]);
        environment.define("a", value).unwrap();
        environment.compile("variables.a").unwrap()
    });
    let mut activation = Activation::new([]);
    let results =
        programs.each_ref().map(|program| program.eval(&mut activation, &mut Budget::new(9)).unwrap().to_string());
    assert_eq!(results, ["1", "2"]);
}

#[test]
fn a_split_gives_the_same_list_whether_or_not_its_parts_are_stored() {
    let long = format!("{}/é", "a".repeat(300));
    for text in ["", "/", "a", "é/", "/a//b", "a/b/c/d", "a/b/c/d/e", &long] {
        let parts = Vec::from_iter(text.split('/'));
        // A string that evaluation built is never split in place.
        for written in [format!("'{text}'"), format!("('{text}' + '')")] {
            let read =
                format!("[{written}.split('/')].map(l, [l, size(l), l[size(l) - 1], l[?size(l)].hasValue()])[0]");
            assert_eq!(run(&read), Ok(json!([parts, parts.len(), parts.last(), false])), "{written}");
        }
    }
}

#[test]
fn items_keep_their_place() {
    let source = "object.spec.sources.filter(s, has(s.chart)) + [object.spec.options[1]] + object.metadata.annotations.map(k, k)";
    let (program, object) = (environment().compile(source).unwrap(), sample());
    let items = program.eval(&mut Activation::new([object.root().into()]), &mut Budget::new(1000)).unwrap();
    let places: Vec<_> = items.as_list().unwrap().iter().map(|item| item.node().unwrap().place().pointer).collect();
    assert_eq!(places, ["/spec/sources/1", "/spec/options/1", "/metadata/annotations/a~1b", "/metadata/annotations/d"]);
}

#[test]
fn mutations_build_objects_and_patches() {
    let environment = environment().with_patches();
    let source =
        "[JSONPatch{op: 'add', path: '/' + jsonpatch.escapeKey('a/~'), value: Object.spec{a: 1, ?b: object.?b}}]";
    assert_eq!(run_in(&environment, source), Ok(json!([{"op": "add", "path": "/a~1~0", "value": {"a": 1}}])));
    assert_eq!(run_in(&environment, "type(Object.spec{})"), Ok(json!("Object.spec")));
    assert_eq!(
        run_in(&environment, "JSONPatch{pth: ''}"),
        Err("undefined field 'pth'; did you mean 'path'?".to_owned())
    );
}

#[test]
fn reads_are_as_narrow_as_the_text_allows() {
    let mut environment = environment();
    environment.define("notes", "object.metadata.?annotations.orValue({})").unwrap();
    environment.define("unused", "object.status").unwrap();
    for (source, expected) in [
        ("variables.notes[?'a/b'].orValue('') == oldObject.x", "object/metadata/annotations/a~1b oldObject/x"),
        ("'a' in variables.notes && has(object.spec.b)", "object/metadata/annotations/a? object/spec/b?"),
        ("'a' in object.spec.list", "object/spec/list"),
        ("object.spec[object.key].x.all(object, object.y)", "object/key object/spec"),
        ("size(object) > 1", "object"),
    ] {
        let program = environment.compile(source).unwrap();
        let spell = |read: &Read| format!("{}{}{}", read.root, read.pointer, if read.presence_only { "?" } else { "" });
        assert_eq!(program.reads().iter().map(spell).collect::<Vec<_>>().join(" "), expected);
        assert_eq!(program.uses("oldObject"), source.contains("oldObject"));
    }
}

/// kube-apiserver 1.34.3 gave these for a stored policy. It refuses the functions in a new one.
#[test]
fn extended_lists_give_what_the_api_server_gives() {
    for (source, expected) in [
        ("[[1, 2, 3].slice(1, 3), [1].slice(1, 1)]", "[[2,3],[]]"),
        ("[1].slice(1, 0)", "cannot slice(1, 0), start index must be less than or equal to end index"),
        ("[1].slice(0, 2)", "cannot slice(0, 2), list is length 1"),
        ("[1].slice(-1, 1)", "cannot slice(-1, 1), negative indexes not supported"),
        ("[[1, [[2]]].flatten(), [[[1]], [[2]]].flatten(2), [[1]].flatten(0)]", "[[1,[2]],[1,2],[[1]]]"),
        ("[[1]].flatten(-1)", "level must be non-negative"),
        ("[[3, 1, 2].sort(), ['bb', 'a', 'ccc'].sortBy(x, -size(x))]", r#"[[1,2,3],["ccc","bb","a"]]"#),
        ("[1, 'a'].sort()", "list elements must have the same type"),
        ("[[1]].sort()", "list elements must be comparable"),
        ("[[1, 2].reverse(), [1, 1.0, 2, 1].distinct(), lists.range(3), lists.range(-1)]", "[[2,1],[1,2],[0,1,2],[]]"),
        ("size(lists.range(300).sort())", "300"),
        ("lists.range(3000).sort()", &Error::out_of_budget().to_string()),
        ("lists.range(3000).distinct()", &Error::out_of_budget().to_string()),
        ("lists.range(3000).sortBy(x, x)", &Error::out_of_budget().to_string()),
        ("lists.range(3000000)", &Error::cost_limit().to_string()),
    ] {
        assert_eq!(run(source).map_or_else(|error| error, |value| value.to_string()), expected, "{source}");
    }
}
