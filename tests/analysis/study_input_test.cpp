#include <format>
#include "analysis/purchase/input/quotes.hpp"
#include "analysis/purchase/input/study.hpp"
#include "tests/support/results_fixtures.hpp"

namespace flopworth {
namespace {

using testing::Contains;
using testing::HasSubstr;

analysis::Quotes parse_quotes(const std::string& text) {
  return analysis::load_quotes(TemporaryDirectory().write_file("q.csv", text));
}

TEST(Quotes, AllSpreadsheetDialectsGiveTheSameValues) {
  for (const char* text : {
           "option,price,load_watts\na,45000,600.5\n",
           "\ufeffoption,price,load_watts\r\na,45000,600.5\r\n\r\n,,\r\n",
           "option,price,load_watts\ra,4.5E4,600.5",
           "Quotes, May\n\n Option , PRICE (USD) ,Load Watts\n a , \"$45,000\" , 600.5 W\n",
           "sep=;\noption;price;load_watts\na;45.000 €;600,5\nTotal;45.000 €;600,5\n",
           "option;price;load_watts\na;45\u00a0000,00;0,6005 kW\n",
           "option\tnotes\tprice\tload-watts [kW]\na\t\tCHF 45'000\t0.6005\n",
           "\"load_watts\";\"option\";\"price\";\n\"600.5\";\"a\";\"45,000.00\";\n",
           "option;price;load_watts\na;45.000 €;600,50\n",
           "option,Price (k$),load_watts\na,45,600.5\n",
           "option,Price USD ex VAT,Load Watts W\na,45k,600.5,,\n",
           "option,Price (ex VAT),load_watts\n,EUR,kW\nGPU nodes,,\na,€0.045M*,0.6005\n",
           "option,price,load_watts,note\na,45000,600.5,19\" rack\nTotal (USD),45000,600.5,\n",
           "option,price,load_watts\na,45000,600.5\n* No VAT, or cables\nValid 30 days,,\n",
       }) {
    const analysis::Quotes quotes = parse_quotes(text);
    ASSERT_EQ(quotes.rows.size(), 1U) << text;
    EXPECT_EQ(quotes.rows[0].option, "a") << text;
    EXPECT_EQ(quotes.rows[0].price, 45000) << text;
    EXPECT_DOUBLE_EQ(quotes.rows[0].load_watts.value_or(0), 600.5) << text;
  }
  EXPECT_EQ(parse_quotes("option,price_per_hour\na,3.673\n").rows[0].price_per_hour, 3.673);
  EXPECT_EQ(parse_quotes("option;price\na;11.000 €\n").rows[0].price, 11000);
  EXPECT_EQ(parse_quotes("option;price;load_watts\na;900;1.200\n").rows[0].load_watts, 1200);
  EXPECT_EQ(parse_quotes("option;price;load_watts\na;900;1.200 kW\n").rows[0].load_watts, 1200);
}

TEST(Quotes, ParsesUnitsAndPlaceholders) {
  const std::vector<analysis::Quote> rows =
      parse_quotes(
          "option,price,Price/hr,porting_cost,support_per_year,lifetime_years,rack_units,"
          "network_gbps,results\n"
          "a,9000,n/a, $-   ,$900/yr,5 yrs,2 RU,100G,-\n"
          "b,-,$12.24/hr,N/A,,36 months,4U,50 GB/s,\n")
          .rows;
  EXPECT_EQ(std::tie(rows[0].price_per_hour, rows[0].porting_cost, rows[0].support_per_year,
                     rows[0].lifetime_years, rows[0].rack_units, rows[0].network_gbps),
            std::tuple(std::nullopt, std::nullopt, 900, 5, 2, 100));
  EXPECT_TRUE(rows[0].results_paths.empty());
  EXPECT_EQ(
      std::tie(rows[1].price, rows[1].price_per_hour, rows[1].lifetime_years, rows[1].network_gbps),
      std::tuple(std::nullopt, 12.24, 3, 400));
}

TEST(Quotes, NameOnlyRowIsAnOptionIfTheStudyReferencesIt) {
  const TemporaryDirectory directory;
  const auto path = directory.write_file("q.csv", "option,price\nold,\nnew,9000\n");
  EXPECT_EQ(analysis::load_quotes(path, {"Old"}).rows.size(), 2);
  EXPECT_THAT(analysis::load_quotes(path).notes,
              Contains(HasSubstr("q.csv, line 2 looks like a heading")));
}

TEST(Quotes, RejectsAmbiguousOrInvalidInputWithLocation) {
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"option,price\na,45.000\nb,9000.50\n",
            "line 2, column price: '45.000' may be 45000 or 45"},
           {"option;price;load_watts\n\na;900;45.000\n",
            "line 3, column load_watts: '45.000' may be"},
           {"option,price,load_watts\na,9000,2.4\n", "load_watts: expected a number from 15"},
           {"option,price,load_watts\na,9000,\"2,400 kW\"\n", "column load_watts"},
           {"option,price,load_watts\na,9000,2 MW\n", "not 'MW'"},
           {"option,price,lifetime_years\na,9000,60\n", "found 60"},
           {"option,price,network_gbps\na,9000,50 GBPS\n", "not 'GBPS'"},
           {"option,price\na,11000\nb,45\n",
            "line 3, column price: 45 is implausible compared with"},
           {"option,price,load_watts\na,11000,600\nb,450,10000\n", "450 is implausible"},
           {"option,price,support_per_year\na,11000,1.2\n", "1.2 is implausible"},
           {"option,price\na,$12/hr\n", "goes in the column price_per_hour"},
           {"option,price\nlarge GPU node,TBD\n", "'TBD' is not a number"},
           {"option,price,load_watts,note\na,45,500,600,\n", "5 cells, but the header has 4"},
           {"option;price\r\na;45,000\r\nb;1,5\r\n", "line 2, column price: '45,000' may be"},
           {"option,price\na,45,000\n", "line 2: 3 cells, but the header has 2"},
           {"option,price,porting_cost\na,45,000\n", "'000' is not a number"},
           {"option,price\n\"a\nb\",1\nc,NaN\n", "line 4, column price: 'NaN' is not a number"},
           {"option,price\na,1e999\n", "not a number"},
           {"option,price\na,1e300\n", "expected a number from"},
           {"option,price\na,-$5\n", "found -5"},
           {"option,price\na,0\n", "the price is zero"},
           {"option,price (per GPU)\na,45\n", "not 'per GPU'"},
           {"option,price\na,10-20\n", "not a number"},
           {"option,price\na,$5\nb,5 EUR\n", "line 3, column price: the table mixes EUR with $"},
           {"option,price,currency\na,5,USD\nb,5,CAD\n", "mixes"},
           {"option,price\na,5\nA,6\n", "line 3, column option: 'A' is also on line 2"},
           {"option,price,Price\na,5,6\n", "two columns 'price'"},
           {"option,price\n,5\n", "no name"},
           {"option,price\n\"a,5\nb,6\n", "line 2: a quotation mark"},
           {"option,price,gpus\na,5,1.5\n", "whole number"},
           {"option,price,price_per_hour\na,5,1\n", "not both"},
           {"option,price,idle_watts,load_watts\na,5,90,80\n", "above load_watts"},
           {"option,price,upgrades\nnode,5,\nb,5,nade\n", "Did you mean 'node'?"},
           {"option,price,upgrades\na,5,a\n", "not a part"},
           {"option,cost\na,5\n", "no column 'price'"},
           {"option,price\n", "found 0"},
           {"", "no header"},
           {"option,price\nM\xfcller,5\n", "UTF-8"},
           {std::string(2 << 20, 'x'), "limit of 1 MiB"}}) {
    EXPECT_THAT([&input = text] { parse_quotes(input); }, throws_input_error("q.csv", message));
  }
}

TEST(Quotes, TitlesAndCellsAcceptTheSamePeriodSpellings) {
  for (const std::string period : {"/yr", " / year", "/y", " per annum", " p.a."}) {
    const analysis::Quotes quotes =
        parse_quotes(std::format("option,price,Support{0}\na,9000,900{0}\n", period));
    EXPECT_EQ(quotes.rows.at(0).support_per_year, 900) << period;
  }
}

TEST(Quotes, NotesMisspeltColumn) {
  EXPECT_THAT(parse_quotes("option,price,porting_costs\na,5,9\n").notes,
              Contains(HasSubstr("Did you mean 'porting_cost'?")));
}

constexpr const char* study_text = R"(quotes = "q.csv"
baseline = "slow"
[site]
currency = "EUR"
pue = 1.5
[[workload]]
name = "one"
share = 0.5
seconds = { slow = 10, FAST = 5 }
[[workload]]
name = "two"
share = 0.5
like = "gemm"
reuse = 3
)";

analysis::Study parse_study(const std::string& text) {
  const TemporaryDirectory directory;
  directory.write_file("q.csv", "option,price\nslow,5 €\nfast,9\n");
  return analysis::load_study(directory.write_file("s.toml", text), make_test_proxies());
}

TEST(Study, NotesAppliedDefaults) {
  const analysis::Study study = parse_study(std::string("\ufeff") + study_text);
  EXPECT_EQ(study.workloads[0].seconds.at(1), 5);
  EXPECT_THAT(study.notes, testing::ElementsAre(HasSubstr("utilisation = 1, lifetime_years = 5"),
                                                HasSubstr("precision = fp64, offloadable = 1")));
}

TEST(Study, RejectsInvalidValuesWithLocation) {
  struct InvalidEdit {
    std::string from, to, message;
  };
  std::string deep_key;
  for (int level = 0; level < 100'000; ++level) {
    deep_key += "a.";
  }
  for (const InvalidEdit& edit : std::vector<InvalidEdit>{
           {"pue", "utilization",
            "line 5, utilization: unknown key 'utilization'. Did you mean 'utilisation'?"},
           {"pue", "PUE", "Did you mean 'pue'?"},
           {"[site]", "[cite]", "Did you mean 'site'?"},
           {"1.5", "nan", "line 5, pue: expected a number from 1 to 10"},
           {"1.5", "\"1.5\"", "expected a number"},
           {"1.5", "1,5", "line 5: not valid TOML"},
           {"pue = 1.5", "electricity_per_kwh = 12", "12 for one kWh is implausible"},
           {"EUR", "USD", "the study is in USD"},
           {"\"slow\"", "\"slaw\"", "Did you mean 'slow'?"},
           {"FAST", "fist", "Did you mean 'fast'?"},
           {"FAST = 5", "fast = 0", "line 9, fast: expected a number"},
           {"FAST = 5", "FAST = 5, fast = 6", "two timings"},
           {"share = 0.5", "share = 0.4", "add up to 0.9"},
           {"share = 0.5", "", "needs a 'share'"},
           {"\"two\"", "\"one\"", "another workload"},
           {"gemm", "gem", "Did you mean 'gemm'?"},
           {"like = \"gemm\"", "", "requires 'like'"},
           {"reuse = 3", "case = \"tn\"", "unknown case"},
           {"reuse = 3", "n = 2.5", "whole number"},
           {"reuse = 3", "offloadable = 90", "from 0 to 1"},
           {"reuse = 3", "seconds = { fast = 1 }", "kernel_runs"},
           {"reuse = 3", "kernel_runs = 5", "only with 'seconds'"},
           {"pue", deep_key + "a", "limit of"}}) {
    EXPECT_THAT([&] { parse_study(replace_first(study_text, edit.from, edit.to)); },
                throws_input_error("s.toml", edit.message));
  }
}

}  // namespace
}  // namespace flopworth
