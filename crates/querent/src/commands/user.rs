//! `querent user`.

use std::collections::BTreeMap;
use std::io::IsTerminal;

use querent_agent::{CancellationToken, Querent};
use querent_server::auth::{Accounts, NewUser, UserEdit, UserSummary};
use serde_json::json;

use crate::account_arguments::{Edit, User};
use crate::config::Config;
use crate::exit::{Exit, Failure};
use crate::output::{self, Format, rows};

pub async fn run(
    command: User,
    config: &Config,
    cancel: &CancellationToken,
) -> Result<Exit, Failure> {
    let (querent, format) = (Querent::new(config.settings.clone()), config.format);
    let accounts = Accounts::of(&querent).await?;
    match command {
        User::Add { name, admin, profile, no_password } => {
            let new = NewUser {
                name,
                password: password(no_password, cancel).await?,
                is_admin: admin,
                groups: profile.groups.into_iter().collect(),
                attributes: gathered(profile.attributes),
                daily_tokens: profile.daily_tokens.and_then(|it| it.0),
                daily_cost: profile.daily_cost.and_then(|it| it.0),
            };
            let user = accounts.add_user(new).await?;
            let (name, role) = (&user.name, if user.is_admin { "an admin" } else { "a member" });
            let news = format!("Added {name}, {role}. `querent key create {name}` makes a key.");
            report(&user, &news, format)?;
        }
        User::List => print(&accounts.users().await?, format)?,
        User::Show { name } => match (accounts.user(&name).await?, format) {
            (user, Format::Json) => output::print_json(&user)?,
            (user, _) => print(&[user], format)?,
        },
        User::Edit(edit) => {
            let user = accounts.user(&edit.name).await?;
            let user = accounts.edit_user(&user.id, changes(edit, user.clone())?).await?;
            report(&user, &format!("Changed {}.", user.name), format)?;
        }
        User::Password { name, no_password } => {
            let id = accounts.user(&name).await?.id;
            let password = Some(password(no_password, cancel).await?);
            let user =
                accounts.edit_user(&id, UserEdit { password, ..UserEdit::default() }).await?;
            let news = format!("Changed the password of {}, and ended their sessions.", user.name);
            report(&user, &news, format)?;
        }
        User::Remove { name } => {
            let user = accounts.remove_user(&name).await?;
            report(&user, &format!("Removed {}, and all that they left.", user.name), format)?;
        }
    }
    Ok(Exit::Done)
}

fn changes(edit: Edit, user: UserSummary) -> Result<UserEdit, Failure> {
    if edit == (Edit { name: edit.name.clone(), ..Edit::default() }) {
        return Err(Failure::usage("nothing to change. See `querent user edit --help`"));
    }
    let UserSummary { name, mut groups, mut attributes, .. } = user;
    let lacks = |kind: &str, lacked: &str| {
        Failure::usage(format!("{name} has no {kind} `{lacked}`. See `querent user show {name}`"))
    };
    for group in &edit.remove_group {
        groups.take(group).ok_or_else(|| lacks("group", group))?;
    }
    for attribute in &edit.remove_attribute {
        attributes.remove(attribute).ok_or_else(|| lacks("attribute", attribute))?;
    }
    groups.extend(edit.profile.groups);
    attributes.extend(gathered(edit.profile.attributes));
    Ok(UserEdit {
        name: edit.rename,
        password: None,
        is_admin: (edit.admin || edit.member).then_some(edit.admin),
        groups: Some(groups),
        attributes: Some(attributes),
        daily_tokens: edit.profile.daily_tokens.map(|it| it.0),
        daily_cost: edit.profile.daily_cost.map(|it| it.0),
    })
}

fn gathered(pairs: Vec<(String, String)>) -> BTreeMap<String, Vec<String>> {
    let mut attributes = BTreeMap::<_, Vec<_>>::new();
    for (name, value) in pairs {
        attributes.entry(name).or_default().push(value);
    }
    attributes
}

/// Never an argument, since other users can read a command line.
async fn password(is_none: bool, cancel: &CancellationToken) -> Result<Option<String>, Failure> {
    if is_none {
        return Ok(None);
    }
    let password = match std::io::stdin().is_terminal() {
        true => typed().await?,
        false => super::text_of("-".to_owned(), cancel).await?,
    };
    match password.lines().next().filter(|it| !it.is_empty()) {
        Some(line) => Ok(Some(line.to_owned())),
        None => Err(Failure::usage(
            "no password was given. Type it or send it on standard input, or give --no-password",
        )),
    }
}

async fn typed() -> Result<String, Failure> {
    let asking = tokio::task::spawn_blocking(|| {
        Ok((rpassword::prompt_password("Password: ")?, rpassword::prompt_password("Again: ")?))
    });
    match asking.await.map_err(std::io::Error::other).flatten() {
        Ok((first, second)) if first == second => Ok(first),
        Ok(_) => Err(Failure::usage("the two passwords differ. Try again")),
        Err(error) if error.kind() == std::io::ErrorKind::Interrupted => {
            Err(querent_agent::Error::Cancelled.into())
        }
        Err(error) => Err(Failure::usage(format!(
            "cannot ask for a password: {error}. Send it on standard input"
        ))),
    }
}

fn report(user: &UserSummary, news: &str, format: Format) -> Result<(), Failure> {
    match format {
        Format::Json => output::print_json(user),
        _ => output::print_line(news),
    }
}

fn print(users: &[UserSummary], format: Format) -> Result<(), Failure> {
    if format == Format::Json {
        return output::print_json(&json!({"users": users}));
    }
    if users.is_empty() {
        output::aside("There is no user. Make the first admin with `querent user add NAME`.");
        return Ok(());
    }
    let row = |user: &UserSummary| {
        let attributes =
            user.attributes.iter().map(|(name, values)| format!("{name}={}", values.join("|")));
        let way = if user.has_password { "password" } else { "keys only" };
        [
            user.name.clone(),
            if user.is_admin { "admin" } else { "member" }.to_owned(),
            user.issuer.as_deref().unwrap_or(way).to_owned(),
            Vec::from_iter(user.groups.clone()).join(", "),
            Vec::from_iter(attributes).join(", "),
            user.daily_tokens.map(|it| it.to_string()).unwrap_or_default(),
            user.daily_cost.map(|it| it.to_string()).unwrap_or_default(),
        ]
    };
    let names = ["name", "role", "sign-in", "groups", "attributes", "daily tokens", "daily cost"];
    rows::print(&rows::of_texts(names, users.iter().map(row)), format)
}
