"""`wolfctl refs` in Ruby, PHP, C, C++ and C#. Comments mark the definition that is asked about, and its uses."""

import pytest

RUBY_METHOD = {
    "lib/glow/light.rb": """\
module Glow
  module Dimming
    def dim(by) = by # ASKED
  end
  class Switch
    def dim(by) = 0
  end
end
""",
    "lib/glow/lantern.rb": """\
module Glow
  class Lantern
    include Dimming
    def rest(other)
      dim(1) # CERTAIN
      Switch.new.dim(1)
      other.dim(1) # POSSIBLE
      puts "dim"
    end
  end
end
""",
    "bin/run.rb": """\
lantern = Glow::Lantern.new
puts "#{lantern.dim(2)}" # CERTAIN
[lantern].each(&:dim) # POSSIBLE
""",
}
RUBY_REOPENED_CLASS = {
    "a.rb": "module Glow\n  class Lantern # ASKED\n  end\nend\nclass Lantern\nend\n",
    "b.rb": "class Glow::Lantern\n  def self.make = Glow::Lantern.new # CERTAIN\nend\nLantern.new\n",
}
PHP_METHOD = {
    "src/Dimming.php": """\
<?php
namespace Glow\\Parts;
trait Dimming {
    function count() {} // ASKED
}
""",
    "src/Lantern.php": """\
<?php
namespace Glow;
class Lantern {
    use Parts\\Dimming;
    function rest(array $all) {
        $this->count(); // CERTAIN
        return count($all);
    }
}
class Meter { function count() {} }
""",
    "run.php": """\
<?php
use Glow\\Lantern as Lamp;
/** @param Lamp[] $all */
function go(?Lamp $lamp, \\Glow\\Meter $meter, array $all, $other) {
    $lamp?->count(); // CERTAIN
    foreach ($all as $each) $each->count(); // CERTAIN
    $meter->count();
    $other->count(); // POSSIBLE
}
""",
}
C_FUNCTION = {
    "glow.h": "GLOW_API int dim(int by);\n#define DIM_ONCE() dim(1) // CERTAIN\n",
    "glow.c": "int\ndim(int by) // ASKED\n{\n  return by;\n}\n",
    "main.c": 'int main(void) {\n  puts("dim");\n  return dim(2); // CERTAIN\n}\nint other(int dim) { return dim; }\n',
    "own.c": "static int\ndim(int by) { return 0; }\nint own(void) { return dim(3); }\n",
}
C_FIELD = {
    "glow.h": """\
typedef struct lamp {
  int size; // ASKED
  struct lamp *next;
} lamp_t;
struct box { int size; };
""",
    "main.c": """\
lamp_t first = { .size = 1 }; // CERTAIN
int go(lamp_t *lamp, struct box *box) {
  box->size = 0;
  return lamp->next->size; // CERTAIN
}
""",
}
C_ENUM_MEMBER = {
    "glow.h": "enum mode {\n  BRIGHT, // ASKED\n};\nenum class Other { BRIGHT };\n",
    "main.cpp": "int first = BRIGHT; // CERTAIN\nOther second = Other::BRIGHT;\n",
}
CPP_METHOD = {
    "lantern.h": """\
namespace glow {
class GLOW_API Lantern : public Light {
 public:
  void dim(int by); // ASKED
  void dim();
  void rest();
};
struct Switch { void dim(int by); };
}
""",
    "lantern.cpp": """\
using namespace glow;
void Lantern::dim(int by) {}
void Lantern::rest() {
  dim(1); // CERTAIN
  dim();
}
""",
    "main.cpp": """\
void go(std::vector<std::unique_ptr<glow::Lantern>> &all, glow::Switch other) {
  for (auto &each : all) each->dim(2); // CERTAIN
  other.dim(2);
  auto found = library::find();
  found->dim(2); // POSSIBLE
}
""",
}
CPP_FILES_OWN_FUNCTION = {
    "a.cpp": "namespace {\nint help() { return 1; } // ASKED\n}\nint a() { return help(); } // CERTAIN\n",
    "b.cpp": "namespace {\nint help() { return 2; }\n}\nint b() { return help(); }\n",
}
CSHARP_METHOD = {
    "Lantern.cs": """\
namespace Glow.Parts;
public partial class Lantern {
  public void Dim(int by) {} // ASKED
  public void Dim() {}
}
public class Switch { public void Dim(int by) {} }
""",
    "Lantern.More.cs": """\
namespace Glow.Parts {
  partial class Lantern {
#if FAST
    void Rest() => Dim();
#else
    void Rest() => Dim(1); // CERTAIN
#endif
  }
}
""",
    "Room.cs": """\
using Glow.Parts;
class Room {
  Lantern Lantern { get; }
  void Go(List<Lantern> all, Switch other, dynamic unknown) {
    Lantern?.Dim(1); // CERTAIN
    foreach (var each in all) each.Dim(2); // CERTAIN
    other.Dim(2);
    unknown.Dim(2); // POSSIBLE
  }
}
""",
}
CSHARP_EXTENSION_OF_A_BUILT_IN_TYPE = {
    "Text.cs": "static class Text {\n  public static string Shout(this string text) => text; // ASKED\n}\n",
    "Room.cs": """\
class Room {
  string Go(string name) => name.Shout(); // POSSIBLE
  string Again(string name) => Text.Shout(name); // CERTAIN
}
""",
}
PROJECTS = {name.lower(): files for name, files in dict(globals()).items() if name.isupper()}


def marked(files, mark):
    numbered = ((path, number, line) for path, text in files.items() for number, line in enumerate(text.split("\n"), 1))
    return [(path, number) for path, number, line in numbered if line.endswith(mark)]


@pytest.mark.parametrize("name", PROJECTS)
def test_refs_gives_the_marked_uses_and_no_others(wolf, name):
    files = PROJECTS[name]
    for path, text in files.items():
        wolf.write(path, text)
    [(path, line)] = marked(files, "ASKED")
    found = wolf.json("refs", f"{path}:{line}")["references"]
    expected = {(*place, mark == "CERTAIN") for mark in ("CERTAIN", "POSSIBLE") for place in marked(files, mark)}
    assert {(use["path"], use["line"], use["certain"]) for use in found} == expected
