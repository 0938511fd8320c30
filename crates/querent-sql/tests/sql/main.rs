mod dialects;
mod guard;
mod question;
mod text;
