//! Signing a browser in and out, and one's own account.

use axum::Extension;
use axum::extract::State;
use axum::http::StatusCode;
use axum::http::header::{ACCEPT, LOCATION, SET_COOKIE};
use axum::http::request::Parts;
use axum::response::{AppendHeaders, IntoResponse, Response};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::App;
use crate::auth::oidc::{Callback, Oidc};
use crate::auth::{self, UserSummary, sessions};
use crate::error::ApiError;
use crate::extract::{Json, Query};
use crate::identity::{Credential, Identity};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(get_sign_in_methods))
        .routes(routes!(sign_in))
        .routes(routes!(sign_out))
        .routes(routes!(begin_oidc_sign_in))
        .routes(routes!(finish_oidc_sign_in))
        .routes(routes!(get_me))
        .routes(routes!(change_password))
}

#[derive(Serialize, ToSchema)]
struct SignInMethods {
    /// False while the server has no users, and anyone on its machine is the operator.
    required: bool,
    /// Whether any user has a password.
    password: bool,
    /// Whether `/api/v1/auth/oidc/login` leads to an identity provider.
    oidc: bool,
    /// Null when nobody is signed in.
    me: Option<Me>,
}

#[derive(Deserialize, ToSchema)]
struct SignIn {
    name: String,
    password: String,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Return {
    /// The path to come back to. The default is `/`.
    next: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct Me {
    name: String,
    is_admin: bool,
    credential: Credential,
    /// Null for the operator.
    user: Option<UserSummary>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct PasswordChange {
    current_password: String,
    password: String,
}

/// Tell which ways of signing in there are, and who is signed in
#[utoipa::path(get, path = "/auth/methods", tag = "accounts", security(()),
    responses((status = 200, description = "The ways", body = SignInMethods)))]
async fn get_sign_in_methods(
    State(app): State<App>,
    request: Parts,
) -> Result<Json<SignInMethods>, ApiError> {
    let me = match auth::identify(&app, &request).await {
        Ok(who) => Some(me(&app, &who).await?),
        Err(error) if error.status.is_server_error() => return Err(error),
        Err(_) => None,
    };
    Ok(Json(SignInMethods {
        required: !app.auth.is_open(&app.store).await?,
        password: app.store.has_passwords().await?,
        oidc: provider(&app).is_ok(),
        me,
    }))
}

/// Sign in with a password, and get a cookie
#[utoipa::path(post, path = "/auth/login", tag = "accounts", security(()), request_body = SignIn,
    responses((status = 200, description = "Who is signed in", body = Me)))]
async fn sign_in(
    State(app): State<App>,
    request: Parts,
    Json(given): Json<SignIn>,
) -> Result<Response, ApiError> {
    let session = sessions::sign_in(&app, &request, &given.name, &given.password).await?;
    let me = Json(me(&app, &session.who).await?);
    // The extension tells the audit log who it was.
    Ok((Extension(session.who), [(SET_COOKIE, session.cookie)], me).into_response())
}

/// End the cookie's session
#[utoipa::path(post, path = "/auth/logout", tag = "accounts", security(()),
    responses((status = 204, description = "Nobody is signed in")))]
async fn sign_out(State(app): State<App>, request: Parts) -> Result<Response, ApiError> {
    let cookie = sessions::sign_out(&app, &request).await?;
    Ok((StatusCode::NO_CONTENT, [(SET_COOKIE, cookie)]).into_response())
}

/// Send a browser to the identity provider
#[utoipa::path(get, path = "/auth/oidc/login", tag = "accounts", security(()), params(Return),
    responses((status = 303, description = "To the provider")))]
async fn begin_oidc_sign_in(
    State(app): State<App>,
    request: Parts,
    Query(Return { next }): Query<Return>,
) -> Result<Response, ApiError> {
    let onward = match provider(&app)?.begin(&app, &request, next.as_deref().unwrap_or("/")).await {
        Ok(onward) => onward,
        Err(error) => return back_to_the_page(&request, error),
    };
    let headers = [(LOCATION, onward.location), (SET_COOKIE, onward.cookie)];
    Ok((StatusCode::SEE_OTHER, headers).into_response())
}

/// Take a browser back from the identity provider, and give it a cookie
#[utoipa::path(get, path = "/auth/oidc/callback", tag = "accounts", security(()), params(Callback),
    responses((status = 303, description = "To the page where the sign-in began")))]
async fn finish_oidc_sign_in(
    State(app): State<App>,
    request: Parts,
    Query(callback): Query<Callback>,
) -> Result<Response, ApiError> {
    let (session, onward) = match provider(&app)?.finish(&app, &request, callback).await {
        Ok(finished) => finished,
        Err(error) => return back_to_the_page(&request, error),
    };
    let headers =
        [(LOCATION, onward.location), (SET_COOKIE, session.cookie), (SET_COOKIE, onward.cookie)];
    Ok((StatusCode::SEE_OTHER, Extension(session.who), AppendHeaders(headers)).into_response())
}

/// Tell who you are
#[utoipa::path(get, path = "/me", tag = "accounts",
    responses((status = 200, description = "You", body = Me)))]
async fn get_me(State(app): State<App>, who: Identity) -> Result<Json<Me>, ApiError> {
    me(&app, &who).await.map(Json)
}

/// Change your password, and end your other sessions
#[utoipa::path(put, path = "/me/password", tag = "accounts", request_body = PasswordChange,
    responses((status = 204, description = "It is changed")))]
async fn change_password(
    State(app): State<App>,
    who: Identity,
    request: Parts,
    Json(change): Json<PasswordChange>,
) -> Result<StatusCode, ApiError> {
    who.require_own_credential()?;
    let PasswordChange { current_password, password } = change;
    sessions::change_password(&app, &request, &who, &current_password, &password).await?;
    Ok(StatusCode::NO_CONTENT)
}

async fn me(app: &App, who: &Identity) -> Result<Me, ApiError> {
    Ok(Me {
        name: who.caller.login().to_owned(),
        is_admin: who.caller.is_admin(),
        credential: who.credential,
        user: app.store.user(&who.caller.name).await?.map(Into::into),
    })
}

/// A person is shown the web app, and a program the error.
fn back_to_the_page(request: &Parts, error: ApiError) -> Result<Response, ApiError> {
    let accept = request.headers.get(ACCEPT).and_then(|it| it.to_str().ok());
    if !accept.is_some_and(|it| it.contains("text/html")) {
        return Err(error);
    }
    tracing::info!(cause = %error.message, "a sign-in failed");
    let location = [(LOCATION, format!("/?sign_in_error={}", error.code))];
    Ok((StatusCode::SEE_OTHER, Extension(error), location).into_response())
}

fn provider(app: &App) -> Result<&Oidc, ApiError> {
    app.auth.oidc.as_ref().filter(|it| it.signs_browsers_in()).ok_or_else(|| {
        let message = "this server has no identity provider for browsers. Sign in with a password";
        ApiError::not_found("no_provider", message)
    })
}
