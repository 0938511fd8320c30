use crate::*;
pub struct OracleSource;
impl OracleSource {
    pub async fn open(address: server::Address) -> Result<sqlite::SqliteSource, SourceError> {
        Err(SourceError::UnsupportedScheme(address.dialect.to_string()))
    }
}
