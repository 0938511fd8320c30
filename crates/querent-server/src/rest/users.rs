//! Users, for admins. `{user}` is a name or an id.

use axum::extract::State;
use axum::http::StatusCode;
use querent_store::StoreError;
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::App;
use crate::auth::{Accounts, NewUser, UserEdit, UserSummary};
use crate::error::ApiError;
use crate::extract::{Json, Path};
use crate::identity::Admin;

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(list_users, add_user))
        .routes(routes!(get_user, edit_user, remove_user))
}

#[derive(Serialize, ToSchema)]
struct Users {
    users: Vec<UserSummary>,
}

/// List the users
#[utoipa::path(get, path = "/users", tag = "accounts",
    responses((status = 200, description = "By name", body = Users)))]
async fn list_users(State(app): State<App>, _admin: Admin) -> Result<Json<Users>, ApiError> {
    Ok(Json(Users { users: Accounts::of(&app.querent).await?.users().await? }))
}

/// Add a user. After the first, who is an admin, every request needs a credential
#[utoipa::path(post, path = "/users", tag = "accounts", request_body = NewUser,
    responses((status = 201, description = "The new user", body = UserSummary)))]
async fn add_user(
    State(app): State<App>,
    Admin(who): Admin,
    Json(new): Json<NewUser>,
) -> Result<(StatusCode, Json<UserSummary>), ApiError> {
    if who.caller.person.is_none() && new.password.is_none() {
        let message = "with no password the first user could not sign in. Give one";
        return Err(ApiError::invalid(message).about("password"));
    }
    Ok((StatusCode::CREATED, Json(Accounts::of(&app.querent).await?.add_user(new).await?)))
}

/// Show a user
#[utoipa::path(get, path = "/users/{user}", tag = "accounts",
    responses((status = 200, description = "The user", body = UserSummary)))]
async fn get_user(
    State(app): State<App>,
    _admin: Admin,
    Path(user): Path<String>,
) -> Result<Json<UserSummary>, ApiError> {
    Ok(Json(Accounts::of(&app.querent).await?.user(&user).await?))
}

/// Change a user's name, password, role, groups, attributes or budgets
#[utoipa::path(patch, path = "/users/{user}", tag = "accounts", request_body = UserEdit,
    responses((status = 200, description = "The user now", body = UserSummary)))]
async fn edit_user(
    State(app): State<App>,
    _admin: Admin,
    Path(user): Path<String>,
    Json(edit): Json<UserEdit>,
) -> Result<Json<UserSummary>, ApiError> {
    Ok(Json(Accounts::of(&app.querent).await?.edit_user(&user, edit).await?))
}

/// Remove a user, with all that they left
#[utoipa::path(delete, path = "/users/{user}", tag = "accounts",
    responses((status = 200, description = "Who was removed", body = UserSummary)))]
async fn remove_user(
    State(app): State<App>,
    _admin: Admin,
    Path(user): Path<String>,
) -> Result<Json<UserSummary>, ApiError> {
    let accounts = Accounts::of(&app.querent).await?;
    let user = accounts.user(&user).await?;
    // Only the command line may remove the very last, since it can add another.
    if accounts.users().await?.len() == 1 {
        return Err(StoreError::LastAdmin(user.name).into());
    }
    // In a task, so that a client who leaves does not stop it halfway.
    let owned = app.clone();
    let removal = async move { Accounts::of(&owned.querent).await?.remove_user(&user.id).await };
    Ok(Json(app.in_flight.spawn(removal).await.map_err(ApiError::internal)??))
}
