//! Writes, for a generated parser, code that calls every accessor of every view.

use quote::{ToTokens, quote};
use syn::{File, ImplItem, Item, ReturnType, Type};

/// An implementation of `Visit` for each view in the file.
pub fn items(file: &File) -> impl ToTokens + use<> {
    let ast = file.items.iter().filter_map(|item| match item {
        Item::Mod(module) if module.ident == "ast" => module.content.as_ref(),
        _ => None,
    });
    let ast: Vec<&Item> = ast.flat_map(|(_, items)| items).collect();
    let views = ast.iter().filter_map(|item| match item {
        Item::Enum(view) => {
            let variants = view.variants.iter().map(|variant| &variant.ident);
            Some((&view.ident, quote!(match self { #(Self::#variants(it) => it.visit(seen),)* })))
        }
        Item::Struct(view) => {
            let calls = accessors(&ast, &view.ident).map(|method| {
                let name = &method.sig.ident;
                let ReturnType::Type(_, result) = &method.sig.output else { return quote!() };
                match &**result {
                    Type::Path(one)
                        if one.path.segments.iter().all(|it| it.ident != "Option")
                            || is_view(&ast, one) =>
                    {
                        quote!(self.#name().visit(seen);)
                    }
                    _ => quote!(self.#name().into_iter().for_each(|it| it.visit(seen));),
                }
            });
            Some((&view.ident, quote!(#(#calls)* let _ = seen;)))
        }
        _ => None,
    });
    let impls = views.map(|(name, body)| {
        quote! {
            #[allow(clippy::useless_conversion)]
            impl crate::agreement::Visit for ast::#name<'_> {
                fn visit(self, seen: &mut Vec<usize>) { #body }
            }
        }
    });
    quote!(#(#impls)*)
}

/// Whether a type is a view. A rule may be called `option`.
fn is_view(ast: &[&Item], path: &syn::TypePath) -> bool {
    let is_named = |name| path.path.segments.len() == 1 && path.path.segments[0].ident == name;
    ast.iter().any(|item| match item {
        Item::Struct(view) => is_named(view.ident.clone()),
        Item::Enum(view) => is_named(view.ident.clone()),
        _ => false,
    })
}

fn accessors<'a>(ast: &[&'a Item], view: &syn::Ident) -> impl Iterator<Item = &'a syn::ImplItemFn> {
    let is_view =
        move |it: &Type| matches!(it, Type::Path(it) if it.path.segments[0].ident == *view);
    let members = ast.iter().filter_map(move |item| match item {
        Item::Impl(block) if block.trait_.is_none() && is_view(&block.self_ty) => {
            Some(&block.items)
        }
        _ => None,
    });
    members.flatten().filter_map(|member| match member {
        ImplItem::Fn(method) => Some(method),
        _ => None,
    })
}
