"""The components of Card JSON 2.0 and their properties. The platform refuses any other."""

EVERYWHERE = "tag element_id margin"
BOX = "direction padding horizontal_spacing horizontal_align vertical_spacing vertical_align"
CONTROL = "name required disabled disabled_tips width behaviors confirm value"
CHOICE = f"{CONTROL} type placeholder options"
WORDS = "content i18n_content text_size text_color text_align lines"

# What each must have, and what else it may have.
COMPONENTS = {
    "markdown": ("content", "i18n_content text_size text_align icon href"),
    "div": ("", "text icon width fields extra"),
    "hr": ("", ""),
    "img": ("img_key", "alt title corner_radius scale_type size transparent preview mode"),
    "person": ("user_id", "size show_avatar show_name style"),
    "table": ("columns rows", "page_size row_height row_max_height header_style freeze_first_column"),
    "column_set": ("columns", "flex_mode background_style horizontal_spacing horizontal_align action"),
    "column": ("", f"{BOX} elements width weight background_style action"),
    "collapsible_panel": ("header", f"{BOX} elements expanded background_color border"),
    "interactive_container": (
        "elements",
        f"{BOX} {CONTROL} height background_style has_border border_color corner_radius hover_tips",
    ),
    "form": ("name elements", BOX),
    "button": ("", f"{CONTROL} text type size icon hover_tips form_action_type action_type url multi_url"),
    "input": (
        "",
        f"{CONTROL} placeholder default_value label label_position max_length input_type rows max_rows auto_resize"
        " show_icon fallback",
    ),
    "select_static": ("", f"{CHOICE} initial_option initial_index"),
    "multi_select_static": ("", f"{CHOICE} selected_values"),
    "checker": ("", f"{CONTROL} checked text overall_checkable button_area checked_style padding hover_tips"),
    "overflow": ("options", CONTROL),
    "plain_text": ("", WORDS),
    "lark_md": ("", WORDS),
    "text_tag": ("text", "color"),
    "standard_icon": ("token", "color size"),
    "custom_icon": ("img_key", "size"),
}
PROPERTIES = {
    tag: (set(needed.split()), set(f"{EVERYWHERE} {needed} {others}".split()))
    for tag, (needed, others) in COMPONENTS.items()
}
ONLY_INSIDE_OTHERS = {"plain_text", "lark_md", "text_tag", "standard_icon", "custom_icon", "column"}
FIELDS = {"input", "select_static", "multi_select_static", "checker"}
TOP_LEVEL = {"schema", "config", "card_link", "header", "body"}
BUTTON_TYPES = {
    *("default", "primary", "danger", "text", "laser"),
    *("primary_text", "danger_text", "primary_filled", "danger_filled"),
}
