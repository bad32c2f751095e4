//! What logic keeps for itself. A model of entailment says yes to much that drops a hedge, changes a
//! number or swaps two names, so it is not asked about such pairs.

use entaildb_language::Tree;
use entaildb_language::operators::{Effect, Operator};
use entaildb_language::tags::Tag;
use entaildb_language::tree::{Node, Relation};
use entaildb_language::value::{Amount, Bound, Value};
use entaildb_language::words::Class;

use super::side::Side;

/// So many can be counted in a text that gives no number, as in "a man and his son".
const COUNTED_AT_SIGHT: f64 = 3.0;

/// Why the judge is not asked.
pub enum Bar {
    /// The claim has a value or a name that the text lacks, or has it in another place.
    Clash(String),
    /// It leaves out or adds a word like "may" or "only". That lowers a graded score, and does not end it.
    Doubt(String),
}

/// What keeps the judge from saying that one side gives the other.
pub fn between(given: &Side<'_>, wanted: &Side<'_>) -> Option<Bar> {
    let lacks = |(tree, node): (&Tree, Node)| format!("nothing gives `{}`", tree.word(node));
    let mut words = wanted.words.iter().copied();
    let unfounded =
        words.find(|&(tree, node)| !has_value(given, tree, node) || !has_name(given, tree, node));
    let dropped = || given.operators.iter().find(|own| is_dropped(own, given, wanted));
    let added = || wanted.operators.iter().find(|own| is_added(own, given, wanted));
    let doubt = || {
        (dropped().map(|own| format!("`{}` cannot be left out", given.form(own.word))))
            .or_else(|| added().map(|own| lacks(wanted.words[own.word])))
            .or_else(|| part_for_whole(given, wanted))
    };
    unfounded.map(lacks).map(Bar::Clash).or_else(|| doubt().map(Bar::Doubt))
}

/// False only if a word is a value that none of a side's gives.
fn has_value(given: &Side<'_>, tree: &Tree, node: Node) -> bool {
    let Some(claimed) = tree.value(node) else { return true };
    let is_scene = tree.is_scene() || given.words.iter().all(|(own, _)| own.is_scene());
    let at_sight = if is_scene { COUNTED_AT_SIGHT } else { 1.0 };
    let is_evident = matches!(claimed, Value::Amount(Amount { number, unit: 0, bound: Bound::Exactly }) if (1.0..=at_sight).contains(&number));
    is_evident
        || given.words.iter().any(|&(own, at)| match own.value(at) {
            // A year and a count are told apart by their context, which may differ.
            Some(said) => said.entails(claimed) || own.word(at) == tree.word(node),
            None => !own.words[at].is_absorbed && own.form(at) == tree.phrase(node),
        })
}

fn is_name(tree: &Tree, node: Node) -> bool {
    let word = &tree.words[node];
    let is_part = word.relation == Relation::Compound
        && word.head.is_some_and(|head| tree.words[head].tag == Tag::Name);
    word.tag == Tag::Name
        && !word.is_absorbed
        && !is_part
        && tree.form(node).starts_with(char::is_uppercase)
}

fn name(tree: &Tree, node: Node) -> Vec<String> {
    tree.name(node)
        .into_iter()
        .map(|word| tree.form(word).to_lowercase().replace('.', ""))
        .collect()
}

fn singular(name: &str) -> &str {
    name.strip_suffix('s').unwrap_or(name)
}

/// Whether two names can be one's: Tim Roth, Timothy Simon Roth and Roth, or the UN and the United Nations.
fn are_one_name(tree: &Tree, one: &[String], other: &[String]) -> bool {
    let (short, full) = if one.len() <= other.len() { (one, other) } else { (other, one) };
    let initials: String = full.iter().filter_map(|word| word.chars().next()).collect();
    let is_in_full =
        |word: &String| full.iter().any(|own| own.starts_with(word) || word.starts_with(own));
    // New Mexico is not Mexico.
    let is_prefix_lost =
        tree.lists.class(&full[0]).contains(Class::NAME_PREFIX) && short[0] != full[0];
    (full.len() > 1 && short.concat() == initials)
        || (short.last() == full.last() && short.iter().all(is_in_full) && !is_prefix_lost)
}

/// False only if a word is a name, or an "I" or a "you", that a side lacks.
fn has_name(given: &Side<'_>, tree: &Tree, node: Node) -> bool {
    if tree.words[node].tag == Tag::Pronoun {
        let is_speaker = matches!(&tree.word(node)[..], "I" | "we" | "you");
        return !is_speaker || given.words.iter().any(|&(own, at)| own.word(at) == tree.word(node));
    }
    if !is_name(tree, node) {
        return true;
    }
    // Taggers differ on what is a name, so the same words will do.
    let (claimed, words) = (name(tree, node), tree.name(node));
    let is_written = |&word: &Node| {
        given.words.iter().any(|&(own, at)| {
            let follows_prefix = at > 0
                && own.is(at - 1, Class::NAME_PREFIX)
                && own.form(at - 1).starts_with(char::is_uppercase);
            singular(own.form(at)).eq_ignore_ascii_case(singular(tree.form(word)))
                && !(follows_prefix && word == words[0])
        })
    };
    let mut names = given.words.iter().filter(|&&(own, at)| is_name(own, at));
    words.iter().all(is_written)
        || names.any(|&(own, at)| are_one_name(tree, &name(own, at), &claimed))
}

fn is_kept(operator: &Operator, other: &Side<'_>) -> bool {
    other.operators.iter().any(|own| own.meaning == operator.meaning)
}

/// Whether an operator of one side bears on what the other says.
fn bears_on(operator: &Operator, own: &Side<'_>, other: &Side<'_>) -> bool {
    let (claimed, inside) = (other.content(other.all()), own.content(operator.scope.clone()));
    let outside = own.content(own.all().filter(|word| !operator.scope.contains(word)));
    let is_touched = claimed.iter().any(|word| inside.contains(word) && !outside.contains(word));
    // If the other's verb is not one of this side's, it may well stand for the one under the operator.
    let is_reworded = !other.content(other.roots()).iter().any(|word| outside.contains(word));
    let sentence = own.sentence_of(operator.word);
    let is_about_same = sentence.clone().eq(own.all())
        || own.content(sentence).iter().any(|word| claimed.contains(word));
    is_touched || (operator.is_main && is_reworded && is_about_same)
}

/// Whether a word of a text is denied or left open, in a way that a question does not ask about.
pub fn is_shielded(text: &Side<'_>, (tree, node): (&Tree, Node), question: &Side<'_>) -> bool {
    let is_it = |word: usize| std::ptr::eq(text.words[word].0, tree) && text.words[word].1 == node;
    let shields = |own: &&Operator| {
        matches!(own.effect, Effect::Negates | Effect::Suspends) && !is_kept(own, question)
    };
    // The subject stands before a "not" or a "may", and so outside its scope.
    let subject_of = |own: &Operator| {
        let (own_tree, word) = text.words[own.word];
        let verbs = own_tree.upwards(word).take(2).filter(|_| std::ptr::eq(own_tree, tree));
        verbs.filter_map(|verb| tree.own_subject(verb)).any(|subject| subject == node)
            && bears_on(own, text, question)
    };
    text.operators.iter().filter(shields).any(|own| own.scope.clone().any(is_it) || subject_of(own))
}

fn is_dropped(operator: &Operator, given: &Side<'_>, wanted: &Side<'_>) -> bool {
    let denies = |operator: &Operator, side: &Side<'_>| {
        let (tree, word) = side.words[operator.word];
        operator.effect == Effect::Negates
            || tree.is(word, Class::DOUBTS | Class::FAILS | Class::NEGATOR)
    };
    let is_denied_too =
        denies(operator, given) && wanted.operators.iter().any(|own| denies(own, wanted));
    operator.effect != Effect::Ranks
        && !is_kept(operator, wanted)
        && !is_denied_too
        && bears_on(operator, given, wanted)
}

/// A claim may hedge or deny more than its text does, as the model is slow to accept that.
fn is_added(operator: &Operator, given: &Side<'_>, wanted: &Side<'_>) -> bool {
    let (tree, word) = wanted.words[operator.word];
    let says_more = match operator.effect {
        Effect::Negates => false,
        Effect::Suspends => {
            tree.is(word, Class::FUTURE | Class::MODAL) && !tree.is(word, Class::POSSIBILITY)
        }
        Effect::Reverses => !tree.is(word, Class::NEGATOR | Class::SUPPOSITION | Class::DOUBTS),
        Effect::Fixes | Effect::Ranks => true,
    };
    says_more
        && !is_kept(operator, given)
        && !given.all().any(|own| given.form(own) == wanted.form(operator.word))
}

/// Who buys a stake in Zenith, or half of the shares, does not buy Zenith or the shares.
fn part_for_whole(given: &Side<'_>, wanted: &Side<'_>) -> Option<String> {
    let is_core = |relation| {
        matches!(relation, Relation::Subject | Relation::PassiveSubject | Relation::Object)
    };
    let claimed = wanted.content(wanted.all());
    given.words.iter().find_map(|&(tree, node)| {
        let word = &tree.words[node];
        let whole = word
            .head
            .filter(|_| matches!(word.relation, Relation::Oblique | Relation::Possessor))?;
        let verb = tree.words[whole].head.filter(|_| is_core(tree.words[whole].relation))?;
        let is_promoted = wanted.words.iter().any(|&(own, at)| {
            own.lemma(at) == tree.lemma(node)
                && own.words[at].relation == tree.words[whole].relation
                && own.words[at].head.is_some_and(|head| own.lemma(head) == tree.lemma(verb))
        });
        let is_part = word.tag == Tag::Name || tree.value(whole).is_some() || !tree.is_scene();
        (is_part && is_promoted && !claimed.contains(&tree.lemma(whole).to_lowercase()))
            .then(|| format!("`{}` is not `{}`", tree.phrase(whole), tree.phrase(node)))
    })
}
