mod dialects;
mod guard;
mod policy;
mod question;
mod text;
mod walks;
