<?xml version="1.0" encoding="utf-8"?>
<testsuites name="paired-gate" tests="5" failures="0" errors="5" skipped="0">
  <testsuite name="paired-gate" tests="5" failures="0" errors="5" skipped="0">
    <properties>
      <property name="verdict" value="undecided" />
      <property name="policy_sha256" value="f7a080eca2c50b67155eb7bbad47f2e1ed9faf990ef123c1e6cb1d1c3ecfaaa5" />
      <property name="base_sha256" value="5e7d5896c24e50d5547ae9aee430b16a058f40c4099155b50d097f7b89dab7ec" />
      <property name="candidate_sha256" value="" />
    </properties>
    <testcase classname="paired-gate" name="leak">
      <error message="The runs cannot be compared.">The runs cannot be compared.</error>
    </testcase>
    <testcase classname="paired-gate" name="critical_regression">
      <error message="The runs cannot be compared.">The runs cannot be compared.</error>
    </testcase>
    <testcase classname="paired-gate" name="macro_regression">
      <error message="The runs cannot be compared.">The runs cannot be compared.</error>
    </testcase>
    <testcase classname="paired-gate" name="latency_regression">
      <error message="The runs cannot be compared.">The runs cannot be compared.</error>
    </testcase>
    <testcase classname="paired-gate" name="comparable_runs">
      <error message="gone.csv: it cannot be opened (No such file or directory)">gone.csv: it cannot be opened (No such file or directory)</error>
    </testcase>
    <system-out>UNDECIDED  The runs cannot be compared: 1 problem to fix.

To fix
  - gone.csv: it cannot be opened (No such file or directory)
    Check the path.

Compared base.csv -&gt; gone.csv, policy f7a080ec
</system-out>
  </testsuite>
</testsuites>
