//! The input is a workbook's sheet, shared strings and styles, with a zero byte between them.
#![no_main]

const OFFICE: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let link = |kind: &str, target: &str| {
        format!(
            r#"<Relationships><Relationship Id="r" Type="{OFFICE}/{kind}" Target="{target}"/></Relationships>"#
        )
    };
    let sheets = r#"<sheets><sheet name="2" sheetId="1" r:id="r"/></sheets>"#;
    let frame = [
        ("[Content_Types].xml", "<Types/>".into()),
        ("_rels/.rels", link("officeDocument", "xl/workbook.xml")),
        ("xl/workbook.xml", format!(r#"<workbook xmlns:r="{OFFICE}">{sheets}</workbook>"#)),
        ("xl/_rels/workbook.xml.rels", link("worksheet", "worksheets/1.xml")),
    ];
    let parts = ["xl/worksheets/1.xml", "xl/sharedStrings.xml", "xl/styles.xml"];
    let parts = parts.into_iter().zip(bytes.split(|&byte| byte == 0).map(Vec::from));
    let members = frame.map(|(name, xml)| (name, xml.into_bytes())).into_iter().chain(parts);
    nembed_fuzz::read(&nembed_fuzz::zipped(members.map(|(name, bytes)| (name.into(), bytes))));
});
