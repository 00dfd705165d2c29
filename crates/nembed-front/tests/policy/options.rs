use nembed::{Metric, Psne, Umap};
use nembed_front::Request;
use nembed_front::options::{Dialect, Value, apply, parameters, restore, values};

fn given(options: impl IntoIterator<Item = (&'static str, Value)>) -> Vec<(String, Value)> {
    options.into_iter().map(|(name, value)| (name.into(), value)).collect()
}

#[test]
fn giving_every_default_changes_nothing() {
    for defaults in Request::defaults() {
        let all = given(
            parameters(&defaults).iter().map(|parameter| (parameter.name, parameter.default(&defaults))),
        );
        assert_eq!(apply(defaults.clone(), &all).unwrap(), defaults);
        assert_eq!(apply(defaults.clone(), &given(values(&defaults))).unwrap(), defaults);
    }
}

#[test]
fn no_method_has_an_option_twice() {
    for defaults in Request::defaults() {
        let mut names: Vec<_> = parameters(&defaults).iter().map(|parameter| parameter.long()).collect();
        names.sort();
        assert!(names.is_sorted_by(|a, b| a < b), "{names:?}");
    }
}

#[test]
fn the_published_settings_select_the_published_divergence_unless_another_is_named() {
    let word = |word: &str| Value::Word(word.into());
    let metric = |options| {
        apply(Request::new(Psne::default().into()), &given(options)).map(|request| request.method.metric())
    };
    assert_eq!(metric(vec![("epsilon", Value::Real(0.01))]), Ok(Metric::POISSON));
    assert_eq!(metric(vec![("s_mode", word("weight-exp"))]), Ok(Metric::POISSON));
    assert_eq!(
        metric(vec![("s_mode", word("weight_exp")), ("epsilon", Value::Integer(2))]),
        Ok(Metric::Poisson { epsilon: 2.0 })
    );
    assert_eq!(
        metric(vec![("s_mode", word("weight_exp")), ("divergence", word("adjusted"))]),
        Ok(Metric::Adjusted)
    );
    assert!(metric(vec![("epsilon", Value::Real(0.01)), ("divergence", word("adjusted"))]).is_err());
}

#[test]
fn each_front_end_spells_options_its_own_way() {
    let text = "set `s_mode=weight_exp`, `pca=0` or `random_state` for `a file` of O`Brien";
    let others = "for `a file` of O`Brien";
    assert_eq!(Dialect::Command.reword(text), format!("set --s-mode weight_exp, --pca 0 or --seed {others}"));
    assert_eq!(
        Dialect::Python.reword(text),
        format!("set s_mode='weight_exp', pca=0 or random_state {others}")
    );
}

#[test]
fn stored_options_without_an_effect_are_read_and_not_handed_on() {
    let defaults = Request::new(Umap::default().into());
    let [one, five] = [1.0, 5.0].map(Value::Real);
    let curve = given([("a", one.clone()), ("b", one), ("min_dist", Value::Real(0.3))]);
    for stored in [given([("dens_lambda", five)]), curve] {
        assert!(apply(defaults.clone(), &stored).unwrap_err().to_string().contains("has no effect"));
        let restored = restore(defaults.clone(), &stored).unwrap();
        assert!(apply(defaults.clone(), &given(values(&restored))).is_ok());
    }
}
