//! A Markdown page, taken apart.

use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

pub fn in_repository(path: impl AsRef<Path>) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

#[derive(Default)]
pub struct Page {
    /// From the repository's root.
    pub name: String,
    pub blocks: Vec<Block>,
    /// Code within a sentence, and its line.
    pub spans: Vec<(usize, String)>,
    /// The targets of links and images, and their lines.
    pub links: Vec<(usize, String)>,
    pub headings: Vec<String>,
    /// The cells of each row of each table.
    pub rows: Vec<Vec<String>>,
}

pub struct Block {
    /// Of the opening fence.
    pub line: usize,
    pub language: String,
    pub text: String,
}

impl Page {
    /// Those at the root and in docs/.
    pub fn all() -> Vec<Self> {
        let in_folder = |folder: &'static str| {
            let entries = fs::read_dir(in_repository(folder)).expect("the folder can be listed");
            entries.flatten().map(move |entry| format!("{folder}{}", entry.file_name().display()))
        };
        let names = in_folder("").chain(in_folder("docs/")).filter(|name| name.ends_with(".md"));
        let pages: Vec<_> = names.map(|name| Self::read(&name)).collect();
        assert!(pages.iter().any(|page| page.name == "docs/commands.md"));
        pages
    }

    pub fn read(name: &str) -> Self {
        Self::parse(name, &fs::read_to_string(in_repository(name)).expect("the page can be read"))
    }

    pub fn parse(name: &str, markdown: &str) -> Self {
        let mut page = Self { name: name.into(), ..Self::default() };
        // The text since the last block, heading or cell began.
        let mut text = String::new();
        let parser = Parser::new_ext(markdown, Options::ENABLE_TABLES);
        for (event, place) in parser.into_offset_iter() {
            let line = || markdown[..place.start].matches('\n').count() + 1;
            match event {
                Event::Start(Tag::CodeBlock(kind)) => {
                    let language = if let CodeBlockKind::Fenced(info) = kind {
                        info.into_string()
                    } else {
                        String::new()
                    };
                    page.blocks.push(Block { line: line(), language, text: String::new() });
                    text.clear();
                }
                Event::Start(Tag::Heading { .. } | Tag::TableCell) => text.clear(),
                Event::Start(Tag::TableHead | Tag::TableRow) => page.rows.push(Vec::new()),
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push((line(), dest_url.into_string()));
                }
                Event::End(TagEnd::CodeBlock) => {
                    page.blocks.last_mut().expect("it began").text = text.clone()
                }
                Event::End(TagEnd::Heading(_)) => page.headings.push(text.clone()),
                Event::End(TagEnd::TableCell) => page.rows.last_mut().expect("it began").push(text.clone()),
                Event::Text(words) => text.push_str(&words),
                Event::Code(code) => {
                    text.push_str(&code);
                    page.spans.push((line(), code.into_string()));
                }
                _ => {}
            }
        }
        page
    }
}
