//! A preset as one tree of values, with what it says of how it is shipped.

use std::path::PathBuf;

use super::read::{Findings, Reader};
use super::source::{Document, Node, Table, Value, Variants, variables};
use super::tables::Export;
use super::top;
use crate::diagnostics::{At, Source, Span};
use crate::error::{Error, Result};
use crate::limits;

/// What a caller changes: pairs of an option's name and a `path=value`, and the variant to take.
#[derive(Clone, Copy, Default)]
pub struct Changes<'a> {
    pub assignments: &'a [(&'a str, String)],
    pub variant: Option<&'a str>,
}

pub struct Draft {
    /// With its variables filled in.
    pub tree: Node,
    /// The sources from this one on are options, or included presets.
    pub first_option: usize,
    /// What tells it from the presets that it includes, and what it is called.
    pub identity: (PathBuf, String),
    /// As they are written, or as the variant has them.
    pub variables: Table,
    pub variants: Vec<String>,
    pub exports: Vec<At<Export>>,
}

impl Draft {
    /// Fails only if the text cannot be made sense of. Other mistakes stay in `document`.
    pub fn read(document: &mut Document, source: Source, changes: Changes) -> Result<Self> {
        let mut lineage: Vec<_> = document.files.inputs.iter().map(|input| input.path.clone()).collect();
        let identity = (lineage.first().cloned().unwrap_or_else(|| source.name.clone().into()), source.name.clone());
        let mut root = Node { value: Value::Table(document.include(source, &mut lineage)), span: Span::default() };
        if document.problems.is_empty() && root.table().is_some_and(|table| table.0.is_empty()) {
            document
                .problems
                .push(root.span.problem("this preset is empty").help("start with `[canvas]` or `[[layer]]`"));
        }
        document.verdict()?;
        // An option that replaces the one use of a var is no fault of the file's.
        let (first_option, mut used) = (document.sources.len(), variables::used(&root));
        for (option, assignment) in changes.assignments {
            document.set(&mut root, option, assignment);
        }
        used.extend(variables::used(&root));

        let Value::Table(table) = &mut root.value else { unreachable!("an option changes only what is in the root") };
        let mut variables = variables::take(table, &mut document.problems);
        let variants = Variants::read(table.remove("variants"), &variables)
            .map_err(|problem| document.problems.push(problem))
            .unwrap_or_default();
        if let Some(Err(why)) = changes.variant.map(|name| variants.apply(name, &mut variables, first_option)) {
            return document.verdict().and(Err(Error::Usage(why)));
        }
        variables::report_unused(&variables, &used, document, first_option, root.get("layer").is_some());
        variables::substitute(&mut root, &variables, document);
        let exports = exports(&root, &variants, document);
        Ok(Self { tree: root, first_option, identity, variables, variants: variants.names, exports })
    }
}

fn exports(root: &Node, variants: &Variants, document: &mut Document) -> Vec<At<Export>> {
    let findings = Findings::default();
    let reader = Reader::new(&findings);
    let read = |node| reader.read(node).map_err(|problem| reader.report(problem)).ok();
    let exports: Vec<At<Export>> =
        top::entries(root, "export", limits::EXPORTS, reader).iter().filter_map(read).collect();
    for name in
        exports.iter().filter_map(|export| export.variant.as_ref()).filter(|name| !variants.names.contains(name))
    {
        reader.report(name.span.problem(variants.unknown(name)));
    }
    document.problems.extend(findings.problems.into_vec());
    exports
}
