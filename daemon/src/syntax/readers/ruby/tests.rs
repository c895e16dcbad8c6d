use crate::syntax::readers::testing::{links, symbols, uses};

#[test]
fn a_class_has_its_constants_attributes_variables_and_methods() {
    let source = "class A\n  MAX, MIN = 2, 1\n  attr_reader :size\n  def initialize(size, step: 1, &done)\n    \
                  @size = size\n    @size = 0\n  end\n  def size=(to) = nil\n  alias length size\nend\n";
    assert_eq!(
        symbols("x.rb", source),
        "class A 1-10, const A.MAX 2-2, const A.MIN 2-2, field A.size 3-3, method A.initialize(size step done) 4-7, \
         field A.@size 5-5, method A.size=(to) 8-8, method A.length 9-9"
    );
}

#[test]
fn a_definition_stays_visible_behind_a_call() {
    let source = "module M\n  private def a; end\n  class << self\n    def b; end\n  end\n  define_method(:c) { }\n  \
                  def_delegators :@all, :d, :e\n  Point = Struct.new(:x) do\n    def f; end\n  end\n  \
                  Failed = Class.new(Error)\nend\n";
    assert_eq!(
        symbols("x.rb", source),
        "module M 1-12, method M.a 2-2, method M.b 4-4, method M.c 6-6, method M.d 7-7, method M.e 7-7, \
         class M.Point 8-10, field Point.x 8-8, method Point.f 9-9, class M.Failed 11-11"
    );
}

#[test]
fn superclasses_and_mixins_are_bases() {
    let source = "class M::A < B\n  include ::C\n  extend self\nend\n";
    assert_eq!(links("x.rb", source), "A Owner M, A Base B, A Base root.C");
}

#[test]
fn a_variable_is_no_call_and_carries_its_class() {
    let source = "def go(n)\n  a = A.new(n)\n  a.run # stop\n  \"stop #{size}\"\nend\n";
    assert_eq!(
        uses("x.rb", source),
        "2 A, 2 A.new/1, 2 A.initialize/1, 3 a(A).run/0, 4 size/0"
    );
}

#[test]
fn a_symbol_is_a_use_only_where_it_may_name_a_method() {
    let source = "class A\n  before :load\n  def go(all)\n    all.map(&:size)\n    send(:stop)\n    all.push(:red)\n  \
                  end\nend\n";
    assert_eq!(
        uses("x.rb", source),
        "2 before/1, 2 ?.load, 4 ?.map/1, 4 ?.size, 5 send/1, 5 a(#A).stop, 6 ?.push/1"
    );
}
