//! `wolfctl dashboard`.

use anyhow::Result;
use serde::Serialize;

use super::invocation::Invocation;
use super::person;
use crate::app::reports::projects;
use crate::app::requests::Request;
use crate::http::tokens::{self, Access};
use crate::project::Project;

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

#[derive(Serialize)]
struct Link {
    url: String,
    token: String,
}

impl Link {
    /// It opens on the project's overview, or else on the list of all projects.
    fn new(port: u16, token: String, project: Option<&Project>) -> Self {
        let mut url = format!("http://127.0.0.1:{port}/#token={token}");
        if let Some(project) = project {
            url += &format!("&project={}&page=overview", projects::key(&project.root));
        }
        Self { url, token }
    }
}

pub fn run(invocation: &Invocation, options: &Options) -> Result<()> {
    let mut access = Access {
        may_review: person::is_present(),
        ..Access::default()
    };
    let here = if options.project {
        let project = invocation.project()?;
        access.project = Some(project.id.clone());
        Some(project)
    } else {
        invocation.project().ok()
    };
    invocation.sync(true);
    let port: u16 = invocation.require(&Request::Dashboard)?;
    let new_link = || tokens::issue(&invocation.home, &access).map(|token| Link::new(port, token, here.as_ref()));

    let link = new_link()?;
    if access.may_review && !options.no_open && !invocation.json {
        // Anyone can read a command line, so the page swaps this token for another. The link is printed either way.
        let _ = open::that_detached(new_link()?.url + "&once=1");
    }
    invocation.show(&link, |Link { url, .. }| {
        if access.may_review {
            url.clone()
        } else {
            format!("{url}\nThis link cannot approve or revoke rules; one made in your own terminal can.")
        }
    })
}
