mod convert;
mod hosted;
mod hub;
mod library;
mod library_setup;
mod mock_hub;
mod reference_llama;
mod tiny_model;
