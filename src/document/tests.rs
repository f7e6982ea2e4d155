use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;
use crate::testing::{any_json, seeded, shared_lines};

fn yaml(text: &str) -> Document {
    Document::from_yaml(text).unwrap()
}

/// What kubectl refuses after parsing. `check` reports these as findings on the object.
const REFUSED_LATER: [&str; 5] =
    ["annotation-non-string", "label-number", "only-comments", "root-sequence", "missing-kind"];

#[test]
fn agrees_with_kubectl() {
    for case in shared_lines("data/kubectl-yaml/cases.jsonl") {
        let name = case["name"].as_str().unwrap();
        let read: Result<Vec<_>, _> = read_objects(case["yaml"].as_str().unwrap()).into_iter().collect();
        match case["json"].as_array() {
            Some(expected) => {
                let expected: Vec<_> = expected.iter().map(Document::from_value).collect();
                let read = read.unwrap_or_else(|error| panic!("{name}: {error}"));
                assert!(read.iter().map(Document::root).eq(expected.iter().map(Document::root)), "{name}: {read:?}");
            }
            None => assert_eq!(read.is_ok(), REFUSED_LATER.contains(&name), "{name}: {read:?}"),
        }
    }
}

#[test]
fn plain_scalars_follow_yaml_1_1() {
    let document = yaml("[yes, Off, yEs, 012345670123, 089, 1.10, 1_000, 12:30, 2024-01-02, '010', ~]");
    let expected = json!([true, false, "yEs", 1_402_433_619, 89, 1.1, 1000, "12:30", "2024-01-02", "010", null]);
    assert_eq!(document.root().to_json(), expected);
    assert_eq!(document.root().item(5).unwrap().written().unwrap().spelling, "1.10");
}

#[test]
fn positions_count_from_the_start_of_the_file() {
    let text = "# é\nkind: A\n---\nkind: B\nspec:\n  list:\n    - \"é x\"\n  empty:\nlast: {a: 1}\n";
    let documents = read_objects(text);
    let root = documents[1].as_ref().unwrap().root();
    let written = |pointer| root.at(pointer).unwrap().written().unwrap();
    assert_eq!(&text.as_bytes()[written("/spec/list/0").value], "\"é x\"".as_bytes());
    assert_eq!(&text.as_bytes()[written("/last").value], b"{a: 1}");
    assert_eq!(&text.as_bytes()[written("/spec/list").key.unwrap()], b"list");
    assert_eq!(Position::of(text, written("/spec/list/0").value.start), Position { line: 7, column: 7 });
}

#[test]
fn a_broken_document_leaves_the_others() {
    let text = "kind: A\n---\na: [\n---\nkind: B\n";
    let read: Vec<_> = read_objects(text).iter().map(Result::is_ok).collect();
    assert_eq!(read, [true, false, true]);
}

#[test]
fn the_last_repeated_key_wins_and_a_merge_is_no_repeat() {
    let document = yaml("a: &a {x: 1}\nb: {<<: *a, x: 2}\nc: {k: 1, k: 2}");
    assert_eq!(document.root().to_json(), json!({"a": {"x": 1}, "b": {"x": 2}, "c": {"k": 2}}));
    let repeated: Vec<_> = document.repeated_keys().map(|node| node.place().pointer).collect();
    assert_eq!(repeated, ["/c/k"]);
}

#[test]
fn deferred_and_embedded_values_know_their_place() {
    let document = Document::from_json(json!({"status": {"a/b": [0, {"text": "x:\n  - k: v"}]}}).to_string()).unwrap();
    let text = document.root().at("/status/a~1b/1/text").unwrap();
    let value = text.embedded().unwrap().unwrap().at("/x/0/k").unwrap();
    let place = value.place();
    assert_eq!((place.pointer.as_str(), place.within.as_slice()), ("/status/a~1b/1/text", &["/x/0/k".to_owned()][..]));
    assert_eq!(place.find(document.root()).as_str(), Some("v"));
    assert_eq!(place.field_path(), r#"status["a/b"][1].text"#);
}

#[test]
fn nesting_is_limited() {
    let nested = |depth| format!("{}{}", "[".repeat(depth), "]".repeat(depth));
    assert!(Document::from_json(nested(MAX_DEPTH)).is_ok());
    assert!(Document::from_yaml(&nested(MAX_DEPTH)).is_ok());
    for depth in [MAX_DEPTH + 1, 100_000] {
        assert!(Document::from_json(nested(depth)).unwrap_err().is_limit);
        assert!(Document::from_json(format!("{{\"status\":{}}}", nested(depth))).unwrap_err().is_limit);
        assert!(Document::from_yaml(&nested(depth)).unwrap_err().is_limit);
        assert!(Document::from_yaml(&"- ".repeat(depth)).unwrap_err().is_limit);
    }
}

#[test]
fn aliases_that_double_are_limited() {
    let doubling = |levels: usize| {
        let lines = (1..=levels).map(|level| format!("a{level}: &a{level} [*a{0}, *a{0}]\n", level - 1));
        format!("a0: &a0 x\n{}", lines.collect::<String>())
    };
    assert!(Document::from_yaml(&doubling(12)).is_ok());
    assert!(Document::from_yaml(&doubling(60)).unwrap_err().is_limit);
}

#[test]
fn large_maps_find_every_key() {
    let map: serde_json::Map<_, _> = (0..200).map(|n| (format!("key-{}", n * 7 % 200), json!(n * 7 % 200))).collect();
    let document = Document::from_json(Value::Object(map).to_string()).unwrap();
    assert!((0..200).all(|n| document.root().get(&format!("key-{n}")).and_then(Node::as_i64) == Some(n)));
    assert_eq!(document.root().get("key-200"), None);
}

#[test]
fn shape_errors_name_the_place_and_the_nearest_key() {
    #[derive(Debug, serde::Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Rule {
        #[serde(rename = "message")]
        _message: String,
    }
    let error = yaml("- message: a\n- mesage: b").root().parse::<Vec<Rule>>().unwrap_err();
    assert_eq!(error.message, "unknown key `mesage`; did you mean `message`?");
    assert_eq!(error.place().pointer, "/1/mesage");
}

#[test]
fn of_an_object_only_the_status_and_managed_fields_are_deferred() {
    let nested = json!({"status": {"a": [1]}, "metadata": {"managedFields": [1]}});
    let object = json!({"spec": {"object": nested}, "status": {"a": [1]}, "metadata": {"managedFields": [1]}});
    let review = json!({"request": {"object": object, "oldObject": object}});
    for (whole, prefix) in [(&object, ""), (&review, "/request/object"), (&review, "/request/oldObject")] {
        let document = Document::from_json(whole.to_string()).unwrap();
        let is_deferred = |pointer| {
            let node = Place::new(format!("{prefix}{pointer}")).find(document.root()).unwrap();
            !std::ptr::eq(node.document(), &document)
        };
        assert!(is_deferred("/status/a/0") && is_deferred("/metadata/managedFields/0"));
        assert!(!is_deferred("/spec/object/status/a/0") && !is_deferred("/spec/object/metadata/managedFields/0"));
    }
}

#[test]
fn keys_that_share_a_hash_are_told_apart_in_maps_of_every_size() {
    let key = |number: usize| format!("a{number:02}-key{}z", "-".repeat(number % 3 * 9));
    for size in [1, 2, 31, 32, 33, 34] {
        let entries =
            Vec::from_iter((0..size).chain([0]).enumerate().map(|(at, number)| format!("{:?}:{at}", key(number))));
        for (count, first) in [(size, 0), (size + 1, size)] {
            let document = Document::from_json(format!("{{{}}}", entries[..count].join(","))).unwrap();
            let found = Vec::from_iter((0..=size).map(|number| document.root().get(&key(number))?.as_i64()));
            let expected = [first].into_iter().chain(1..size).map(|value| Some(value as i64)).chain([None]);
            assert_eq!((document.root().len(), found), (size, expected.collect()));
        }
    }
}

#[test]
fn a_no_break_space_is_blamed_only_where_it_causes_the_error() {
    let cause = |text: &str| {
        Document::from_yaml(text).map(drop).map_err(|error| (error.message.contains("no-break"), error.offset))
    };
    let indented = "a:\n  b: 1\n  c: 1\n  d: 1\n  e: 1\n  f: 1\ng:\n  - h\n  - i\n".replace("  ", "\u{a0}\u{a0}");
    assert_eq!(cause(&indented), Err((true, indented.find("\u{a0}\u{a0}- h").unwrap())));
    assert_eq!(cause("# Note:\u{a0}see\nb:\u{a0}1\nc: 2\n"), Err((true, 15)));
    assert!(matches!(cause("# Note:\u{a0}see\nb:\n  c: 1\n d: 2\n"), Err((false, _))));
    assert!(matches!(cause("a: Note:\u{a0}see\nb: [c\n"), Err((false, _))));
    let comments = "z: 1\n".to_owned() + &"# Note:\u{a0}see\n".repeat(5);
    for harmless in [&comments, "a: \"Note:\u{a0}see\"\n", "a: Note:\u{a0}see\n", "a: |\n  Note:\u{a0}see\n"] {
        assert!(matches!(cause(&format!("{harmless}b:\n  c: 1\n d: 2\n")), Err((false, _))), "{harmless}");
        for (before, after) in [("b:", "1\nc: 2\n"), ("\"b\":", "1\n"), ("b: \"1\"", "# c\n"), ("b: |", "\n  c\n")] {
            let text = format!("{harmless}{before}\u{a0}{after}");
            assert_eq!(cause(&text), Err((true, harmless.len() + before.len())), "{text}");
        }
    }
}

#[test]
fn a_field_of_status_is_compared_with_nothing_of_it_parsed() {
    let with_health =
        |health| json!({"status": {"health": {"status": health}, "operationState": {"phase": "Running"}}});
    let [one, other] =
        ["Healthy", "Degraded"].map(|health| Document::from_json(with_health(health).to_string()).unwrap());
    let is_copy = |pointer| one.root().at(pointer).unwrap().is_deferred_copy_of(other.root().at(pointer).unwrap());
    assert_eq!(["/status", "/status/health", "/status/operationState"].map(is_copy), [false, false, true]);
    assert_eq!(one.root().to_json(), with_health("Healthy"));
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn json_reads_as_serde_json_does(value in any_json(), padding in 0..64_usize) {
        let wrapped = json!({"pad": " ".repeat(padding), "status": {"a": value, "": [value]}, "spec": value});
        let document = Document::from_json(wrapped.to_string()).unwrap();
        prop_assert_eq!(document.root().to_json(), wrapped.clone());
        prop_assert_eq!(document.root().to_document(|_| true).root().to_json(), wrapped);
        for node in document.root().descendants() {
            prop_assert_eq!(node.place().find(document.root()), Some(node));
        }
    }

    #[test]
    fn json_is_refused_exactly_when_serde_json_refuses_it(text in r#"[\[\]{}",:\\0-2.e\-u ]{0,12}"#) {
        prop_assert_eq!(Document::from_json(text.clone()).is_ok(), serde_json::from_str::<Value>(&text).is_ok());
    }

    #[test]
    fn any_text_gives_objects_or_a_place(text in r#"([\[\]{}"',:\\&*!|>#?<\n\t é-]|a|---|<<|: ){0,40}"#) {
        for error in read_objects(&text).into_iter().filter_map(Result::err) {
            prop_assert!(error.offset <= text.len());
        }
    }
}

#[test]
fn a_comment_may_touch_a_quote_or_a_bracket() {
    let document = Document::from_yaml("a: 'x'# é\nb: [1,#c\n  2]#d\nc: |#e\n  'y'#z\n").unwrap();
    assert_eq!(document.root().to_json(), serde_json::json!({"a": "x", "b": [1, 2], "c": "'y'#z\n"}));
    assert!(Document::from_yaml(&"- 'x'#\n".repeat(65)).is_err());
}

#[test]
fn a_document_that_kubectl_would_drop_after_a_bare_cr_is_not_lost_in_silence() {
    let errors = |text: &str| {
        read_objects(text).into_iter().filter_map(Result::err).map(|error| error.offset).collect::<Vec<_>>()
    };
    assert_eq!(errors("a: 1\r---\rb: 2\r"), [5]);
    assert!(errors("a: 1\r\n---\r\nb: 2\r\n").is_empty() && errors("a: 1\rb: 2\r").is_empty());
}

#[test]
fn the_line_breaks_of_yaml_1_1_end_lines_and_move_no_position() {
    for (line_break, in_quotes) in [('\u{85}', ' '), ('\u{2028}', '\u{2028}'), ('\u{2029}', '\u{2029}')] {
        let text = format!("# é{line_break}a: 'b{line_break} c' # d{line_break}e: {{f: g:}}#h{line_break}i: \"\\'\"");
        let document = Document::from_yaml(&text).unwrap();
        let expected = serde_json::json!({"a": format!("b{in_quotes}c"), "e": {"f": "g:"}, "i": "'"});
        assert_eq!(document.root().to_json(), expected);
        let written = |pointer| text.get(document.root().at(pointer).unwrap().written().unwrap().value).unwrap();
        assert_eq!([written("/e/f"), written("/i")], ["g:", "\"\\'\""]);

        let broken = format!("a: b{line_break}c: d{line_break}e: @");
        assert_eq!(Document::from_yaml(&broken).unwrap_err().offset, broken.len() - 1);
        let dropped = read_objects(&format!("a: b{line_break}---\nc: d"));
        assert!(dropped.last().unwrap().as_ref().is_err_and(|error| error.message.contains("kubectl drops")));
    }
}
