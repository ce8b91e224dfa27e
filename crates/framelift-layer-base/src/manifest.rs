use serde_json::{Value, json};

/// A layer's manifest, with `more` fields, such as its extensions or the variables that switch it.
pub fn manifest(name: &str, description: &str, library_path: &str, more: Value) -> String {
    let mut layer = json!({
        "name": name,
        "type": "GLOBAL",
        "library_path": library_path,
        "api_version": "1.4.303",
        "implementation_version": "1",
        "description": description,
    });
    if let (Value::Object(layer), Value::Object(more)) = (&mut layer, more) {
        layer.extend(more);
    }
    format!("{:#}\n", json!({ "file_format_version": "1.1.2", "layer": layer }))
}
