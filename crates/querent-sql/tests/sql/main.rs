mod guard;
mod question;
mod text;
