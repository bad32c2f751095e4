//! Composition by example, its limits, and its pictures. `properties` has the general case.

use serde_json::json;

use crate::support::{BUY, Sandbox, sorted_lines};

fn order2(rules: &str) -> Vec<String> {
    let sandbox = Sandbox::new();
    sandbox.pipe("load db -", rules).ok();
    sandbox.run("join db --order 2").ok();
    sorted_lines(&sandbox.run("dump db --layer order2").ok().out)
}

#[test]
fn links_compose_through_the_middle_even_when_swapped() {
    let rules = "enjoy(subj=?x, obj=?y)\tlook for(subj=?x, obj=?y)\t9\nlook for(subj=?a, obj=?b)\texcite(subj=?b, obj=?a)\t4\n";
    assert_eq!(order2(rules), ["enjoy(subj=?x, obj=?y)\texcite(subj=?y, obj=?x)\t4"]);
}

#[test]
fn a_constant_does_not_compose_with_a_variable() {
    let rules = "like(subj=?x, obj=?y)\tmake(subj=?x, obj=?y)\t9\nmake(subj=?x, obj=money)\thappy(subj=?x)\t9\n";
    assert_eq!(order2(rules), [""; 0]);
}

#[test]
fn a_rule_that_says_nothing_is_dropped_but_a_swap_is_kept() {
    let rules = "meet(subj=?x, obj=?y);see(subj=?x, obj=?y);3\nsee(subj=?x, obj=?y);meet(subj=?y, obj=?x);2\n\
                 a;b;2\nb;a;2\nb;not a;2\n";
    let kept = [
        "meet(subj=?x, obj=?y)\tmeet(subj=?y, obj=?x)\t2",
        "see(subj=?x, obj=?y)\tsee(subj=?y, obj=?x)\t2",
    ];
    assert_eq!(order2(rules), kept);
}

#[test]
fn a_derived_conclusion_is_weighted_and_explained_by_its_chain() {
    let sandbox = Sandbox::with_example();
    sandbox.run("join db --order 3").ok();
    let answer = sandbox.run("query db 'snore(subj=Kim)' --explain --json").ok().json();
    let chain = json!([{"rule": "snore(subj=?x) => sleep(subj=?x)", "count": 18}, {"rule": "sleep(subj=?x) => not awake(subj=?x)", "count": 10}]);
    let evidence = json!({"rule": "snore(subj=?x) => not awake(subj=?x)", "total": 10, "bindings": {"?x": "Kim"}, "chain": chain});
    let expected = json!({"clause": "not awake(subj=Kim)", "score": 0.5 * (10.0 / 15.0), "layer": "order2", "count": 10, "evidence": evidence});
    assert_eq!(answer[0]["entails"][1], expected);
    sandbox.run("join db --order 1").ok();
    assert_eq!(
        sandbox.run("stats db --json").ok().json()[0]["layers"].as_array().unwrap().len(),
        1
    );
    sandbox.assert_tidy("db");
}

#[test]
fn a_derived_total_may_pass_64_bits() {
    let count = 1u64 << 59;
    let firsts = (0..6).map(|n| format!("a(r{n}=?x)\thub\t{count}\n"));
    let sandbox = Sandbox::new();
    sandbox
        .pipe(
            "load db -",
            firsts.chain((0..8).map(|n| format!("hub\tc{n}\t{count}\n"))).collect::<String>(),
        )
        .ok();
    sandbox.run("join db --order 2").ok();
    assert_eq!(
        sandbox.run("query db 'a(r0=k)' --layers order2=1 --json").ok().json()[0]["entails"][0]["score"],
        1.0 / 48.0
    );
    sandbox.run("check db").ok();
}

/// Into the hub and out of it, with counts from 2 to 11.
fn hub(spokes: usize) -> String {
    (0..spokes).map(|n| format!("in{n}\thub\t{0}\nhub\tout{n}\t{0}\n", n % 10 + 2)).collect()
}

#[test]
fn a_join_far_past_its_limit_is_refused_from_a_part_of_its_rules_and_one_at_it_is_not() {
    let sandbox = Sandbox::new();
    sandbox.pipe("load db -", hub(60_000)).ok();
    let refusal =
        sandbox.run("join db --order 2 --max-rules 36000000").fails("would derive at least");
    refusal.says("hub (60000 rules in, 60000 out)").says("--min-count 11`");
    let narrow = (0..100_000)
        .map(|n| format!("in{n}\thub\t2\n"))
        .chain((0..4).map(|n| format!("hub\tout{n}\t2\n")));
    sandbox.pipe("load narrow -", narrow.collect::<String>()).ok();
    sandbox.run("join narrow --order 2 --max-rules 400000").ok().says("400,000 rules");
}

#[test]
fn a_join_past_its_limit_is_refused_with_its_hubs_and_a_count_that_fits() {
    let sandbox = Sandbox::new();
    sandbox.pipe("load db -", hub(100)).ok();
    let before = sandbox.state("db").unwrap();
    sandbox
        .run("join db --order 2 --max-rules 2500")
        .fails("hub (100 rules in, 100 out)")
        .says("--min-count 7`");
    assert_eq!(sandbox.state("db").unwrap(), before);
    sandbox
        .run("join db --order 2 --max-rules 2500 --min-count 7")
        .ok()
        .says("order2 has 2,500 rules");

    let before = sandbox.state("db").unwrap();
    sandbox
        .write("more", "one more\thub\t50\n")
        .run("load db more")
        .fails("hub (51 rules in, 50 out)");
    assert_eq!(sandbox.state("db").unwrap(), before);
    sandbox.assert_tidy("db");
    sandbox.run("join db --order 2 --max-rules 2550").ok();
    sandbox.run("load db more").ok().says("loaded 1 rule");
}

#[test]
fn many_paths_to_few_rules_do_not_count_against_the_limit() {
    let sandbox = Sandbox::new();
    sandbox
        .pipe("load db -", (0..50).map(|n| format!("a\tm{n}\t2\nm{n}\tz\t2\n")).collect::<String>())
        .ok();
    sandbox.run("join db --order 2 --max-rules 1").ok().says("order2 has 1 rule");
}

#[test]
fn long_lists_are_kept_current_within_little_memory() {
    let sandbox = Sandbox::new();
    sandbox.write("all", hub(400)).run("load db all").ok();
    sandbox.run("join db --order 2 --memory 16MiB").ok().says("160,000 rules");
    sandbox.write("some", hub(7)).run("load db some").ok();
    assert_eq!(
        sandbox.run("query db in0 --layers order2 --top 1 --json").ok().json()[0]["entails"][0]["count"],
        4
    );
    sandbox.run("load db some --subtract").ok();
    assert_eq!(
        sandbox.run("query db in0 --layers order2 --top 1 --json").ok().json()[0]["entails"][0]["count"],
        2
    );
    assert!(
        sandbox.run("stats db --json").ok().json()[0]["layers"][1]["overlay_rules"].as_u64()
            > Some(0)
    );
    sandbox.run("check db").ok();
}

#[test]
fn a_graph_follows_conclusions_and_meets_each_clause_once() {
    let dot = Sandbox::with_example().run(&format!("graph db '{BUY}' --top 1 --depth 9")).ok().out;
    let body: Vec<_> =
        dot.lines().filter(|line| line.starts_with("  n") && !line.contains("node")).collect();
    let expected = [
        "  n0 [label=\"buy(subj=Jane, obj=computer, from=Mike)\", penwidth=2];",
        "  n1 [label=\"sell(subj=Mike, obj=computer, to=Jane)\"];",
        "  n0 -> n1 [label=\"0.453\"];",
        "  n1 -> n0 [label=\"0.455\"];",
    ];
    assert_eq!(body, expected);
}

#[test]
fn words_stay_text_in_both_kinds_of_graph() {
    let sandbox = Sandbox::with_example();
    let graph = |format: &str| {
        sandbox
            .run(&format!(r#"graph db 'snore(subj="]<b>&lt;\\N`%%)' --depth 1 --format {format}"#))
            .ok()
            .out
    };
    assert!(graph("dot").contains(r#"n1 [label="sleep(subj=\\\"]<b>&amp;lt;\\\\N`%%)"];"#));
    assert!(graph("mermaid").contains("n1[\"sleep(subj=#92;#34;#93;#60;b#62;#38;lt#59;#92;#92;N#96;#37;#37;)\"]\n  n0 -->|0.783| n1"));
}
