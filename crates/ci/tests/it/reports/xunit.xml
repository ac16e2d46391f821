<assemblies>
  <assembly name="Shop.dll">
    <errors />
    <collection name="Test collection for Shop.Cart">
      <test name="Shop.Cart.Adds(1.5)" type="Shop.Cart" method="Adds" time="61.5" result="Pass" />
      <test name="Shop.Cart.Pays" type="Shop.Cart" method="Pays" time="0.25" result="Fail"><failure /></test>
      <test name="Shop.Cart.Later" type="Shop.Cart" method="Later" time="0" result="Skip" />
    </collection>
  </assembly>
</assemblies>
