<test-run result="Failed">
  <test-suite type="TestFixture" fullname="Shop.Cart" result="Failed" site="Child">
    <test-case name="Adds(1.5)" classname="Shop.Cart" result="Passed" duration="61.500000" />
    <test-case name="Pays" classname="Shop.Cart" result="Failed" label="Error" duration="0.250000"><failure /></test-case>
    <test-case name="Later" classname="Shop.Cart" result="Skipped" label="Ignored" duration="0.000100" />
  </test-suite>
</test-run>
