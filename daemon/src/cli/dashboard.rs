//! `wolfctl dashboard`.

use anyhow::Result;
use serde_json::json;

use super::{Invocation, rule};
use crate::app::reports::{Request, projects};
use crate::http::tokens::{self, Access};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  wolfctl dashboard --project --no-open")]
pub struct Options {
    /// Give a link that sees only this project
    #[arg(long)]
    project: bool,
    /// Print the link, and open no browser
    #[arg(long)]
    no_open: bool,
}

pub fn run(invocation: &Invocation, options: &Options) -> Result<()> {
    let here = if options.project {
        Some(invocation.project()?)
    } else {
        invocation.project().ok()
    };
    invocation.sync(true);
    let port: u16 = invocation.require(&Request::Dashboard)?;
    let project = here
        .as_ref()
        .filter(|_| options.project)
        .map(|project| project.id.clone());
    let access = Access {
        project,
        may_review: rule::is_person(),
        ..Access::default()
    };
    let token = tokens::issue(&invocation.home, &access)?;
    let page = here.map(|project| format!("&project={}&page=overview", projects::key(&project.root)));
    let link = |token: &str| {
        format!(
            "http://127.0.0.1:{port}/#token={token}{}",
            page.as_deref().unwrap_or_default()
        )
    };
    if access.may_review && !options.no_open && !invocation.json {
        // Anyone can read a command line, so the page swaps this token for another. The link is printed either way.
        let _ = open::that_detached(link(&tokens::issue(&invocation.home, &access)?) + "&once=1");
    }
    let url = link(&token);
    let limit = if access.may_review {
        ""
    } else {
        "This link cannot approve or revoke rules; one made in your own terminal can."
    };
    invocation.show(&json!({ "url": url, "token": token }), |_| format!("{url}\n{limit}"))
}
