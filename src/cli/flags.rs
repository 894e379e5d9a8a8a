//! The library's messages name its own settings. Here they get the names of the options that stand for them.

const FLAGS: &[(&str, &str)] = &[
    ("Options::roots", "--root FOLDER"),
    ("Options::scale", "--scale"),
    ("Options::seed", "--seed"),
    ("Options::background", "--background"),
    ("Options::set", "--set"),
    ("ImportOptions::textures", "--texture FILE"),
    ("Export::format", "--format"),
    ("Export::quality", "--quality"),
    ("Export::max_size", "--max-size"),
    ("Export::plays", "--plays"),
    ("Export::matte", "--matte"),
    ("Export::premultiplied", "--premultiplied"),
    ("Export::crop", "--crop"),
    ("Export::cells", "--cells"),
    ("Format::Contact", "--format contact"),
    ("Format::Sheet", "--format sheet"),
    ("SheetLayout::pack", "--pack"),
    ("SheetLayout::max_page", "--max-page"),
    ("Check::all_frames", "--all-frames"),
];

pub fn with_flags(message: &str) -> String {
    FLAGS.iter().fold(message.into(), |message, (setting, flag)| message.replace(setting, flag))
}
